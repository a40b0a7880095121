/* The one export of libtimemory-exchange.so. */
#include "report/exchange.h"

__attribute__((visibility("default"))) const struct tim_exchange *const timemory_exchange =
    &tim_linked_exchange;
