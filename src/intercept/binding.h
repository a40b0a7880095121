/* The hooks that were added, and their links on each definition of a symbol. The caller holds
 * tim_lock. */
#ifndef TIM_INTERCEPT_BINDING_H
#define TIM_INTERCEPT_BINDING_H

#include "intercept/hook.h"

struct tim_binding {
    uint64_t hash;
    /* The function. All who call it share the binding, so that its addresses compare equal. For an
     * import that the loader has yet to look up, the slot. */
    const void *key;
    const char *symbol;
    void *target;
    void *stub;
    void *resolver; /* of a lazy import */
    struct tim_link *to_resolver;
    struct tim_binding *older;
};

/* Whether any hook wants this symbol. */
bool tim_bindings_want(const char *symbol);
/* Finds or makes the binding, and points it to `target`. NULL without memory. */
struct tim_binding *tim_binding_of(const void *key, const char *symbol, void *target);
/* As tim_binding_of, for an import whose slot still leads to the loader. `index` is that of its
 * relocation. */
struct tim_binding *tim_binding_of_lazy(void **slot, const char *symbol, size_t index);
/* With a NULL symbol, under any name. NULL if there is none. */
struct tim_binding *tim_binding_find(const void *key, const char *symbol);
/* Links the hooks added since the last call, and returns whether there were any. */
bool tim_bindings_take_new_hooks(void);

#endif
