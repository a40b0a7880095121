/* Room that the compiler left at the entries of functions: XRay's sleds and the pads of
 * -fpatchable-function-entry. */
#ifndef TIM_FUNCTIONS_PADS_H
#define TIM_FUNCTIONS_PADS_H

#include "file.h"

/* Sets `lead` for all functions, and the mechanism and `span` for those that have such room. */
void tim_pads_find(struct tim_object *object, const struct tim_file *file);
bool tim_pads_exist(const struct tim_file *file);
/* The length of the instruction if it does nothing, else 0. */
size_t tim_nop_length(const uint8_t *code, size_t available);

#endif
