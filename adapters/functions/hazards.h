/* What must not be patched, as far as names and unwind entries tell. */
#ifndef TIM_FUNCTIONS_HAZARDS_H
#define TIM_FUNCTIONS_HAZARDS_H

#include "symbols.h"

extern const char tim_reason_runtime[];

/* Why the library of this name is never touched, or NULL. */
const char *tim_hazard_of_library(const char *name);
/* Declines functions, or the whole object. */
void tim_hazards_mark(struct tim_object *object, const struct tim_file *file,
                      const tim_symbols *symbols);

#endif
