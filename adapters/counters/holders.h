/* The descriptors that each thread holds for its counters. The program may close any of them and
 * reuse the number, so it is checked before each use. A fork closes the child's copies. */
#ifndef TIM_COUNTERS_HOLDERS_H
#define TIM_COUNTERS_HOLDERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* glibc's other models allocate at a thread's first use, which may be in a signal handler. musl's
 * do not, and it refuses this one to a library that is loaded late. */
#ifdef __GLIBC__
#define TIM_PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#else
#define TIM_PER_THREAD __thread
#endif

#define TIM_MOST_DESCRIPTORS 128
/* As in the library: above the numbers that shells and programs pick by hand. */
#define TIM_FIRST_DESCRIPTOR 52

struct tim_descriptor {
    int fd;
    bool trusts_mark; /* until a later descriptor of ours gets the same number */
    uint64_t id;
};

/* The start of a thread's state. */
struct tim_holder {
    struct tim_holder *next;
    size_t size;
    pthread_t thread;
    uint32_t epoch;
    bool is_in_use;
    /* Readings can be subtracted only if this was the same, and not 0, at both. */
    uint64_t series;
    size_t descriptor_count;
    struct tim_descriptor descriptors[TIM_MOST_DESCRIPTORS];
};

/* For opening and closing. It is recursive, holds off signals and cancellation, and a fork waits
 * for it. */
void tim_holders_lock(void);
void tim_holders_unlock(void);

/* `size` bytes of zeros that start with a holder, or NULL. */
void *tim_holder_create(size_t size);
void tim_holder_destroy(struct tim_holder *holder);
/* False for NULL, and for one that a fork has copied. */
bool tim_holder_is_ours(const struct tim_holder *holder);

/* Around a call into another library that a fork must not split, without the lock. */
void tim_holder_enter(struct tim_holder *holder);
void tim_holder_leave(struct tim_holder *holder);
/* Under the lock: waits until other threads have left, and keeps them out until the resumption. */
void tim_holders_pause(void);
void tim_holders_resume(void);

/* These need the lock. */
void tim_holder_begin_series(struct tim_holder *holder);
/* NULL if there is no room, or it is no event. */
const struct tim_descriptor *tim_holder_add(struct tim_holder *holder, int fd);
/* Closes those that are still ours, and ends the series. */
void tim_holder_close(struct tim_holder *holder);

bool tim_descriptor_identify(int fd, uint64_t *id);
bool tim_descriptor_is_intact(const struct tim_descriptor *descriptor);
/* The same in half the time, for readings. */
bool tim_descriptor_may_be_read(const struct tim_descriptor *descriptor);
/* The last quarter of the numbers is left to the program. */
int tim_descriptor_limit(void);
int tim_descriptor_lowest(int limit);

/* For a lap that began in `series` and did not end in it. Returns the instance's error. */
int tim_series_explain_break(const char *component, uint64_t series);

#endif
