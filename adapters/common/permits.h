/* Which of a library's functions are to be measured. */
#ifndef TIM_COMMON_PERMITS_H
#define TIM_COMMON_PERMITS_H

#include <stdbool.h>

/* The two settings are lists of patterns, in any case. An empty permit list permits all. */
bool tim_is_permitted(const char *name, const char *permit_setting, const char *reject_setting);

#endif
