/* Names of functions as users type them. Nothing here allocates or depends on the locale, as
 * fnmatch and the demangler do: it runs inside the dynamic loader. */
#ifndef TIM_INTERCEPT_PATTERN_H
#define TIM_INTERCEPT_PATTERN_H

#include "base/spelling.h"

/* Takes the next pattern from a list, and advances *list. As tim_word_next, but `::` belongs to a
 * name, and the arguments of a function or a template are dropped. */
bool tim_pattern_next(const char **list, struct tim_word *pattern);

/* With `*`, `?` and `[set]`. */
bool tim_pattern_matches(struct tim_word pattern, const char *text);

/* Writes `ns::type::f` for a mangled C++ symbol, as far as the first template. False for others. */
bool tim_pattern_cxx_name(const char *symbol, char *name, size_t size);

#endif
