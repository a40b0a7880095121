/* The one export of libtimemory-exchange.so. */
#ifndef TIM_REPORT_EXCHANGE_MODULE_H
#define TIM_REPORT_EXCHANGE_MODULE_H

#include "report/exchange.h"

/* From cmake/fingerprint.cmake. The structures that are passed may differ in any other build. */
extern const char tim_fingerprint[];

struct tim_exchange_module {
    const char *fingerprint;
    const struct tim_exchange *functions;
};

#endif
