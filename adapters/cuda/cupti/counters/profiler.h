/* The GPU's counters serve one profiler at a time. This leads the launches of one device to it,
 * in turn, and keeps it away from those that it would break. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_PROFILER_H
#define TIM_CUDA_CUPTI_COUNTERS_PROFILER_H

#include <cupti_profiler_target.h>

#include "cuda/cupti/session.h"

struct tim_launch {
    CUcontext context;
    CUdevice device;
    const char *kernel; /* NULL for a graph */
    bool is_done;       /* afterwards: CUDA has taken it */
};

/* One call at a time. Those that return a text give NULL, or why it must stop for good. */
struct tim_profiler {
    CUpti_Profiler_API kind;
    /* Before the first launch that is measured in a context. `close` follows even a failure. */
    const char *(*open)(const struct tim_launch *launch);
    /* Around each launch in that context, measured or not. */
    const char *(*before)(const struct tim_launch *launch);
    const char *(*after)(const struct tim_launch *launch);
    /* May be NULL. Hands over its results; with `waits`, all of them, and it comes to rest. */
    const char *(*flush)(bool waits);
    const char *(*close)(void);
    bool awaits_each_kernel;
};

/* The `data` of a component. Launches are measured while any thread is in one of its regions. */
struct tim_profiler_user {
    const struct timemory_component *component;
    unsigned regions;
    struct tim_profiler_user *next;

    bool measures; /* the launch under way */
    struct timemory_origin origin;
};

/* For `prepare`: NULL, or why it cannot measure. The user is complete, and stays for good. */
const char *tim_profiler_join(const struct tim_profiler *wanted,
                              const struct timemory_component *component);
struct tim_profiler_user *tim_profiler_users(void);
/* A warning in the name of all of them. */
void tim_profiler_warn(const char *what, const char *cause);
/* Waits for all work in the open context. */
const char *tim_profiler_synchronize(void);

void tim_profiler_enter_region(struct timemory_instance *self);
void tim_profiler_leave_region(struct timemory_instance *self);

/* clang-format off */
#define TIM_PROFILER_COMPONENT(name_, user, flags_) \
    { .name = (name_), .data = (user), .flags = TIMEMORY_CHARGED_LATE | (flags_), \
      .unavailable = tim_cupti_unavailable, .state_size = sizeof(bool), \
      .destroy = tim_profiler_leave_region, \
      .operations = { [TIMEMORY_START] = tim_profiler_enter_region, \
                      [TIMEMORY_STOP] = tim_profiler_leave_region } }

/* With a table named `cupti`: NULL, or the cause of the failure. */
#define TIM_TRY(function, parameters) tim_cupti_explain(#function, cupti.function(parameters))
/* clang-format on */

#endif
