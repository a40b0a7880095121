/* Amounts that adapters add to rows of their own. */
#ifndef TIM_API_AMOUNTS_H
#define TIM_API_AMOUNTS_H

#include <timemory/unstable.h>

void tim_api_charge(enum timemory_amount kind, const char *label, const char *detail,
                    int64_t amount);

#endif
