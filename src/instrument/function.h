/* The functions whose calls are regions, by their addresses. */
#ifndef TIM_INSTRUMENT_FUNCTION_H
#define TIM_INSTRUMENT_FUNCTION_H

#include <timemory/unstable.h>

#include "base/hash.h"
#include "base/table.h"
#include "intercept/hook.h"

/* Never freed. */
struct tim_function {
    uint64_t hash;
    struct tim_link link; /* its symbol is NULL until the function has been described */
    const void *address;
    void *onward;
    void (*remove)(void *context, void *hook_return);
    void *context;
    struct tim_function *older;
    uint32_t strikes; /* overhead.c */
};

extern TIM_HIDDEN struct tim_table tim_functions;
/* Those of tim_functions_configure, without the components. */
extern TIM_HIDDEN struct timemory_function_options tim_function_options;

TIM_INLINE struct tim_function *tim_function_at(const void *address)
{
    uint64_t hash = tim_hash_address(address);
    struct tim_function *found;
    for (size_t probe = 0; TIM_LIKELY(found = tim_table_next(&tim_functions, hash, &probe));)
        if (TIM_LIKELY(found->address == address))
            break;
    return found;
}

static inline struct tim_function *tim_function_of(struct tim_link *link)
{
    return (struct tim_function *) (void *) ((char *) link - offsetof(struct tim_function, link));
}

/* The function that a compiled hook has named, described if need be. NULL without memory. */
struct tim_function *tim_function_of_hook(const void *address);

/* See timemory/unstable.h. */
bool tim_functions_configure(const struct timemory_function_options *options);
void *tim_function_add(const void *address, const struct timemory_function *given);
void tim_functions_forget(const void *start, size_t size);

#endif
