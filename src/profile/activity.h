/* What a process's threads are doing. Unlike a merged tree, this can be asked again and again of a
 * profile that is still being written. */
#ifndef TIM_PROFILE_ACTIVITY_H
#define TIM_PROFILE_ACTIVITY_H

#include "profile/profile.h"

struct tim_region_work {
    uint64_t ticks; /* of the finished laps */
    uint64_t laps;
};

struct tim_open_lap {
    const struct tim_label *label;
    uint32_t thread;
    uint32_t region;
    uint64_t tick;                  /* of its start */
    double ns;                      /* since then */
    struct tim_region_work earlier; /* its region's, read while this lap was still open */
};

struct tim_thread_place {
    uint32_t thread;  /* from TIM_OTHER_THREADS up, a number passes from thread to thread */
    size_t first_lap; /* the outermost */
    size_t lap_count;
};

/* All zero is empty. */
struct tim_activity {
    TIM_ARRAY(struct tim_thread_place) threads; /* in order, without those that have ended */
    TIM_ARRAY(struct tim_open_lap) laps;
    uint64_t started_tick;
    uint64_t tick; /* up to which the open laps are timed */
    double ns_per_tick;
    bool is_live; /* that is the present, not the last event */
    bool finished;
    bool outgrown; /* the file has regions or chunks that were not there when the profile read it */
};

/* The process came from a file. Laps are timed up to its last event, or up to now if its fate is
 * TIM_FATE_RUNNING and the file is the one that it writes. Returns 0 or -ENOMEM. */
int tim_activity_read(struct tim_activity *activity, const struct tim_process *process);
void tim_activity_free(struct tim_activity *activity);

/* A region is a label under a parent, on one thread. Its number is the same in every copy of the
 * profile. Numbers count from 1, and a parent's is lower. */
struct tim_region {
    const struct tim_label *label;
    uint32_t parent;
    bool is_nested; /* its time is part of its parent's, which ran on the same thread */
};

uint32_t tim_region_limit(const struct tim_process *process);
/* False for a number that is unused, or that stands for events without a duration. */
bool tim_region_work(const struct tim_process *process, uint32_t number,
                     struct tim_region_work *work);
/* For a number that has work, and for its ancestors. */
struct tim_region tim_region_at(const struct tim_process *process, uint32_t number);

#endif
