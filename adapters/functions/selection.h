/* Which objects and functions the settings and the orders of `timemory-run` choose. */
#ifndef TIM_FUNCTIONS_SELECTION_H
#define TIM_FUNCTIONS_SELECTION_H

#include "symbols.h"

enum tim_interest {
    TIM_UNWANTED,
    TIM_IF_PREPARED, /* only what the compiler gave hooks, sleds or pads */
    TIM_IF_FOUND,    /* it may hold a function or a source file that was asked for */
    TIM_WANTED,
};

/* False after a warning. With `serves_hooks`, the program has libtimemory-compiler-instrument. */
bool tim_selection_read(bool serves_hooks);
enum tim_interest tim_selection_interest(const struct tim_object *object);
/* Sets `is_selected` in the object's routines, and returns how many have it. */
size_t tim_selection_mark(struct tim_object *object, const struct tim_file *file,
                          const tim_symbols *symbols);

#endif
