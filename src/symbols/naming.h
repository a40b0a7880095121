/* The part of this folder that needs libdw's headers to be built. */
#ifndef TIM_SYMBOLS_NAMING_H
#define TIM_SYMBOLS_NAMING_H

#include "profile/addresses.h"

/* The addresses are in one file, in order. Returns NULL, or the file's problem. */
const char *tim_name_addresses(struct tim_profile *profile, struct tim_address *const *addresses,
                               size_t count);

#endif
