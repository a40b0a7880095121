/* Which objects and functions the user wants. What is safe is decided elsewhere. */
#ifndef TIM_FUNCTIONS_SELECTION_H
#define TIM_FUNCTIONS_SELECTION_H

#include "symbols.h"

/* Reads the settings. False after a warning. */
bool tim_selection_read(void);
bool tim_selection_wants_object(const struct tim_object *object);
/* Sets `is_selected`, and returns for how many. */
size_t tim_selection_mark(struct tim_object *object, const tim_symbols *symbols);

#endif
