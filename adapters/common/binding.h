/* Finds another system's functions at run time.
 *
 *     static struct { void (*Tau_start)(const char *); } tau;
 *     static struct tim_binding binding = {
 *         .system = "TAU", .files = "libTAU.so", .remedy = "run under tau_exec",
 *         TIM_SYMBOLS(TIM_NEEDED(tau, Tau_start)),
 *     }; */
#ifndef TIM_COMMON_BINDING_H
#define TIM_COMMON_BINDING_H

#include <stdbool.h>
#include <stddef.h>

struct tim_symbol {
    const char *name;
    void *pointer;    /* the address of a function pointer */
    bool is_optional; /* that stays NULL if the system lacks it */
};

/* clang-format off */
/* A vendor's header may define a name as that of a later version, which is then the one to find. */
#define TIM_SYMBOL(table, function, is_optional) { #function, &(table).function, is_optional }
#define TIM_NEEDED(table, function) TIM_SYMBOL(table, function, false)
#define TIM_OPTIONAL(table, function) TIM_SYMBOL(table, function, true)
#define TIM_POINTER_TO(function) __typeof__(function) *function
#define TIM_SYMBOLS(...) .symbols = (const struct tim_symbol[]){ __VA_ARGS__, { 0 } }
/* clang-format on */

struct tim_binding {
    const char *system;
    const char *files;   /* separated by colons; may be empty */
    const char *remedy;  /* for when none is found */
    bool only_if_loaded; /* loading it late would be of no use, or would change the program */
    const struct tim_symbol *symbols; /* the first is needed */

    const char *verdict;
};

/* Takes them from the program if it has them, else from one of the files that is loaded, else from
 * the first that loads. Returns NULL, or a reason that lasts. Any thread, any number of times. */
const char *tim_bind(struct tim_binding *binding);
/* The same, but it loads nothing, and so runs no library's constructors: for listings. NULL may
 * only mean that one of the files is there. */
const char *tim_look_for(struct tim_binding *binding);

#endif
