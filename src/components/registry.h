/* Every known component, by number and by name. A component's number is its enumerator. Any thread
 * may call these, also from a signal handler. */
#ifndef TIM_COMPONENTS_REGISTRY_H
#define TIM_COMPONENTS_REGISTRY_H

#include <stdbool.h>

#include <timemory/component.h>

#include "base/spelling.h"

#define TIM_MAX_COMPONENTS 256
/* Stands for a name that is not known, as 3.3's create hook expects. Never a component. */
#define TIM_UNKNOWN_COMPONENT 97
/* Our components that have no enumerator in 3.3. A program's own are numbered after these. */
enum {
    TIM_NUMBER_FILE_IO = TIM_UNKNOWN_COMPONENT + 1,
    TIM_NUMBER_SAMPLED_CPU,
    TIM_NUMBER_SAMPLED_WALL,
    TIM_NUMBER_KOKKOS_MEMORY,
    TIM_NUMBER_MPI_COMM_DATA,
    TIM_NUMBER_DECLARED_WORK,
    TIM_NUMBER_PERF_EVENT,
    TIM_NUMBER_CUPTI_BYTES,
    TIM_NUMBER_CUPTI_API,
    TIM_NUMBER_NCCL_COMM_DATA,
    TIM_NUMBER_CUDA_MEMORY,
    TIM_NUMBER_HIP_MEMORY,
    TIM_FIRST_CUSTOM_NUMBER = TIM_UNKNOWN_COMPONENT + 15,
};

/* A set of component numbers. All zero is empty. */
struct tim_selection {
    uint64_t bits[TIM_MAX_COMPONENTS / 64];
};

static inline void tim_selection_add(struct tim_selection *selection, int number)
{
    if (number >= 0 && number < TIM_MAX_COMPONENTS)
        selection->bits[number / 64] |= UINT64_C(1) << number % 64;
}

static inline void tim_selection_remove(struct tim_selection *selection, int number)
{
    selection->bits[number / 64] &= ~(UINT64_C(1) << number % 64);
}

static inline bool tim_selection_has(const struct tim_selection *selection, int number)
{
    return selection->bits[number / 64] >> number % 64 & 1;
}

static inline void tim_selection_join(struct tim_selection *selection,
                                      const struct tim_selection *other)
{
    for (size_t i = 0; i < TIM_MAX_COMPONENTS / 64; i++)
        selection->bits[i] |= other->bits[i];
}

static inline void tim_selection_subtract(struct tim_selection *selection,
                                          const struct tim_selection *other)
{
    for (size_t i = 0; i < TIM_MAX_COMPONENTS / 64; i++)
        selection->bits[i] &= ~other->bits[i];
}

/* The first member from `number` up, or -1:
 *     for (int n = tim_selection_next(s, 0); n >= 0; n = tim_selection_next(s, n + 1)) */
static inline int tim_selection_next(const struct tim_selection *selection, int number)
{
    for (; number < TIM_MAX_COMPONENTS; number = (number / 64 + 1) * 64) {
        uint64_t rest = selection->bits[number / 64] >> number % 64;
        if (rest)
            return number + __builtin_ctzll(rest);
    }
    return -1;
}

/* NULL if no component has this number. The reserved numbers 66 and 70 give component 64. */
const struct timemory_component *tim_component_at(int number);

/* The components that a list names; NULL is empty. An unknown name adds TIM_UNKNOWN_COMPONENT,
 * after one warning that gives the nearest known one. "none" adds the same without a warning. */
struct tim_selection tim_components_parse(const char *list);

/* One name of such a list. */
int tim_component_number(struct tim_word name);
/* NULL, without a warning, for a name that is NULL or not known. */
const struct timemory_component *tim_component_named(const char *name);

/* What of a checked descriptor is taken already, or NULL if nothing is. */
const char *tim_registry_find_clash(const struct timemory_component *component);
/* Gives a checked, lasting descriptor its number, and returns that; or says what is in the way, and
 * returns a negative errno value. */
int tim_registry_add(struct timemory_component *component, const char **problem);

/* Why the component cannot measure in this process, or NULL if it can. */
const char *tim_component_unavailable(const struct timemory_component *component);
/* The same for one that is about to be used. This fixes what settings choose, such as its events.
 */
const char *tim_component_prepare(const struct timemory_component *component);

static inline const char *tim_component_label(const struct timemory_component *component)
{
    return component->label ? component->label : component->name;
}

#endif
