/* From a symbol to the name that a person knows the function by. */
#ifndef TIM_SYMBOLS_SPELLING_H
#define TIM_SYMBOLS_SPELLING_H

#include "profile/profile.h"

/* Demangled, and without a version or the suffix of a piece or a copy. NULL without memory. */
const struct tim_label *tim_symbol_label(struct tim_profile *profile, const char *symbol);

/* Whether the compiler split it off the end of a function, whose beginning then calls it. */
bool tim_symbol_is_continuation(const char *symbol);
/* Whether a C library's function of this name runs before `main`, or before a thread's routine. */
bool tim_name_starts_up(const char *name);

#endif
