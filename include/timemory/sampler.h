/* A sampler takes readings of a bundle of components on a timer, in a signal handler, and keeps
 * them for the program to read. It makes no rows in the reports.
 *
 * One thread starts, stops, arms or destroys a sampler at a time; any may read it meanwhile. None
 * of these functions is for a signal handler or a component's hook. All accept a NULL sampler.
 *
 * A component's `read`, and its SAMPLE and RECORD hooks, then run in that handler, on any thread.
 * They must be async-signal-safe: no malloc, no lock, no stdio, no exception, no timemory call. */
#ifndef TIMEMORY_SAMPLER_H
#define TIMEMORY_SAMPLER_H

#include <errno.h>

#include "timemory/bundle.h"
#include "timemory/signals.h"

#define TIMEMORY_SAMPLE_FRAMES 4
#define TIMEMORY_LATEST_SAMPLE UINT64_MAX

struct timemory_sampler;

enum timemory_sampler_flag {
    /* Notes the interrupted frames, and passes them to SAMPLE hooks as pointer arguments. */
    TIMEMORY_SAMPLER_BACKTRACE = 1 << 0
};

struct timemory_sampler_options {
    size_t size; /* sizeof(struct timemory_sampler_options) */
    const char *label;
    const char *components; /* these two as in a struct timemory_bundle_type */
    const char *tag;
    /* A ring, in which sample k is combined with entry k % capacity; 0: an entry for each sample */
    uint64_t capacity;
    /* Without a capacity: how many samples can be taken between two calls that read, wait or pause,
     * which are what makes the buffer grow. 0: as many as fit in 16 MiB */
    uint64_t headroom;
    uint64_t flags;
};

struct timemory_sampler_timer {
    size_t size; /* sizeof(struct timemory_sampler_timer) */
    /* Sets of TIMEMORY_SIGNAL. The first has SIGALRM for real time, SIGVTALRM for the process's
     * user time, or SIGPROF for all its CPU time; 0: SIGALRM. The second is for signal detection.
     */
    uint64_t signals;
    uint64_t bad_signals;
    double delay;  /* seconds until the first sample; 0: 0.001 */
    double period; /* seconds, at least 0.00005; 0: 1 */
};

struct timemory_sampler_counts {
    size_t size;      /* set it to sizeof(struct timemory_sampler_counts) */
    uint64_t samples; /* that were taken */
    uint64_t dropped; /* that were due, and were not */
    uint64_t entries; /* that hold any */
};

/* Of the latest sample in an entry. */
struct timemory_sample {
    size_t size;      /* set it to sizeof(struct timemory_sample) */
    uint64_t samples; /* how many the entry combines */
    int64_t time;     /* nanoseconds of CLOCK_MONOTONIC */
    int64_t thread;   /* the id of the one that took it */
    /* Addresses inside the running or calling instruction, innermost first; else NULL. */
    const void *frames[TIMEMORY_SAMPLE_FRAMES];
};

/* Returns whether to go on waiting. */
typedef bool (*timemory_wait_callback)(int pid, void *data);

TIMEMORY_BEGIN_DECLARATIONS

#ifdef __GNUC__
/* A program must still wait when timemory is compiled out. <sys/wait.h> would bring many names. */
int timemory_libc_waitpid(int pid, int *status, int options) __asm__("waitpid");
TIMEMORY_INLINE int timemory_wait_without_sampling(int pid, int *wait_status)
{
    int status = 0;
    while (timemory_libc_waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -errno;
    if (wait_status)
        *wait_status = status;
    return status & 0x7f ? status & 0x7f : status >> 8 & 0xff;
}
#else
#define timemory_wait_without_sampling(pid, wait_status) (-ENOSYS)
#endif

/* NULL, after a warning, if the options are wrong or there is no memory. The strings are copied. A
 * sampler that is made while collection or its tag is off stays inert. */
TIMEMORY_FUNCTION(struct timemory_sampler *, timemory_sampler_create,
                  (const struct timemory_sampler_options *options), return NULL)
TIMEMORY_FUNCTION(void, timemory_sampler_destroy, (struct timemory_sampler * sampler), return )

/* Starts its bundles and, unless `timer` is NULL, arms it. Starts nest, and only the first and the
 * matching stop have an effect. Returns as timemory_sampler_arm, and on failure starts nothing. */
TIMEMORY_FUNCTION(int, timemory_sampler_start,
                  (struct timemory_sampler * sampler, const struct timemory_sampler_timer *timer),
                  return 0)
/* Disarms what the start armed, and stops its bundles. */
TIMEMORY_FUNCTION(void, timemory_sampler_stop, (struct timemory_sampler * sampler), return )
/* Sets timers, in place of those that it has for the same signals. NULL has all defaults. Returns
 * 0, or after a warning -EINVAL, -E2BIG, -ENOMEM, or -EAGAIN if there are too many timers. */
TIMEMORY_FUNCTION(int, timemory_sampler_arm,
                  (struct timemory_sampler * sampler, const struct timemory_sampler_timer *timer),
                  return 0)
/* Gives up these signals, good or bad; 0: all. After the last sampler has, the earlier handler is
 * back. */
TIMEMORY_FUNCTION(void, timemory_sampler_ignore,
                  (struct timemory_sampler * sampler, uint64_t signals), return )

/* Returns `entries`. `counts` may be NULL. */
TIMEMORY_FUNCTION(uint64_t, timemory_sampler_count,
                  (struct timemory_sampler * sampler, struct timemory_sampler_counts *counts),
                  return 0)
/* Copies an entry's totals into `bundle`, which gets the members that it lacks. It may be all zero
 * at first, and is the caller's to destroy. It and `sample` may be NULL. In a ring the index wraps
 * around. Returns 0, -ENOENT if there is no such entry, or -EINVAL. */
TIMEMORY_FUNCTION(int, timemory_sampler_read,
                  (struct timemory_sampler * sampler, uint64_t index,
                   struct timemory_bundle *bundle, struct timemory_sample *sample),
                  return -ENOENT)

/* Waits for a child process, and calls `callback` whenever a timer of any sampler has fired.
 * Returns its exit status or the signal that killed it, which `wait_status` tells apart as for
 * waitpid; -ECANCELED if the callback returned false; or waitpid's negative errno value. The
 * pointers may be NULL. */
TIMEMORY_FUNCTION(int, timemory_sampler_wait,
                  (int pid, timemory_wait_callback callback, void *data, int *wait_status),
                  return timemory_wait_without_sampling(pid, wait_status))
/* Blocks until a timer of any sampler fires, and returns 0; or -ESRCH if none is armed. */
TIMEMORY_FUNCTION(int, timemory_sampler_pause, (void), return -ESRCH)

TIMEMORY_END_DECLARATIONS

#endif
