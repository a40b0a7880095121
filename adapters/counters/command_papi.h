/* The commands' use of PAPI. A function that returns a text gives NULL, or a problem. */
#ifndef TIM_COUNTERS_COMMAND_PAPI_H
#define TIM_COUNTERS_COMMAND_PAPI_H

#include "counters/command.h"
#include "counters/perf_names.h"

#define TIM_MOST_TERMS 12

/* An event of PAPI as events of the kernel. PAPI itself can neither start counting at an exec, nor
 * attach to a process on a machine without hardware counters. */
struct tim_event_formula {
    size_t term_count;
    struct tim_perf_event terms[TIM_MOST_TERMS];
    char postfix[256]; /* as in "N0|N1|4|*|+|" */
};

const char *tim_papi_translate(const char *name, struct tim_event_formula *formula);
const char *tim_papi_visit(tim_event_visitor visit, void *context);

#endif
