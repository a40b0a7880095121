#include "report/exchange/module.h"

__attribute__((visibility("default")))
const struct tim_exchange_module timemory_exchange = { tim_fingerprint, &tim_linked_exchange };
