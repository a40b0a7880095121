/* Takes the calls of compiled hooks out of the code, for functions that are not measured. */
#ifndef TIM_FUNCTIONS_HOOK_SITES_H
#define TIM_FUNCTIONS_HOOK_SITES_H

#include "symbols.h"

/* hook_search.c: fills in the object's sites. Those that it cannot be sure of are left out. */
void tim_hook_sites_find(struct tim_object *object, const struct tim_file *file,
                         const tim_symbols *symbols);
/* `object` may be NULL. Safe in a signal handler, and while other threads run the code. */
void tim_hook_sites_remove(const struct tim_object *object, const void *function);

#endif
