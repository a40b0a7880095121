/* What is inside a sampler. sampler.c has its entries, and sampler_timers.c its signals. */
#ifndef TIM_API_SAMPLER_H
#define TIM_API_SAMPLER_H

#include <timemory/sampler.h>

#include "os/compiler.h"

/* The totals of all members follow it, where there is no ring. */
struct tim_entry {
    uint64_t samples;
    int64_t time;
    int64_t thread;
    const void *frames[TIMEMORY_SAMPLE_FRAMES];
    union timemory_number totals[];
};

struct timemory_sampler {
    uint32_t state; /* who may touch the entries */
    uint32_t epoch;
    uint64_t capacity;
    uint64_t headroom;
    uint64_t flags;
    bool is_inert;
    uint64_t samples;
    uint64_t dropped;
    char *entries;
    size_t entry_size;
    uint64_t room; /* in entries */
    /* It needs memory, and so a reading outside the handler. */
    const struct timemory_component *stalled;

    unsigned starts;
    uint64_t started_signals; /* that the first start armed */
    uint64_t bad_signals;

    /* One for each entry of a ring; otherwise one that is reset for each sample. */
    uint64_t bundle_count;
    struct timemory_bundle bundles[];
};

/* For the handler: never waits. */
void tim_sampler_take(struct timemory_sampler *sampler, const void *context);
/* Not for the handler. */
void tim_sampler_make_room(struct timemory_sampler *sampler);

/* Also stores the signals, good and bad, that it has taken. */
int tim_sampler_arm(struct timemory_sampler *sampler, const struct timemory_sampler_timer *timer,
                    uint64_t *taken);

#endif
