/* The events of a profile that was traced, as a viewer needs them. */
#ifndef TIM_PROFILE_TRACE_H
#define TIM_PROFILE_TRACE_H

#include "profile/profile.h"

#define TIM_TRACK_NAME_SIZE 320

/* Numbers count from 1 through the whole profile, and ids differ even between hosts. */
struct tim_track {
    uint32_t number;
    uint32_t process_number; /* that of its process's own track */
    int32_t pid;
    int32_t tid; /* 0 for a process or a counter */
    char name[TIM_TRACK_NAME_SIZE];
    const struct timemory_value *counter; /* or NULL */
};

/* A track comes before its events. Laps on one track nest; those that overlap get further ones. A
 * lap that had not ended has no end. Times are nanoseconds since the first process started. */
struct tim_trace_visitor {
    void *context;
    void (*track)(void *context, const struct tim_track *track);
    /* `label` is NULL for an end. */
    void (*lap)(void *context, const struct tim_track *track, int64_t ns,
                const struct tim_label *label);
    void (*level)(void *context, const struct tim_track *track, int64_t ns, double raw);
};

/* Returns 0 or -ENOMEM. */
int tim_trace_visit(const struct tim_profile *profile, const struct tim_trace_visitor *visitor);

struct tim_trace_totals {
    bool is_traced;
    bool wants_file; /* perfetto_trace was used */
    uint64_t kept;
    uint64_t dropped;
};

struct tim_trace_totals tim_trace_totals(const struct tim_profile *profile);

#endif
