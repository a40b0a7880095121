/* Decides from an object's code which functions can be patched. */
#ifndef TIM_FUNCTIONS_PROOF_H
#define TIM_FUNCTIONS_PROOF_H

#include "symbols.h"

/* Afterwards each wanted function has a mechanism and a span. */
void tim_prove(struct tim_object *object, const struct tim_file *file, const tim_symbols *symbols);

#endif
