/* What the hooks on the allocator share with the rest of the heap's measuring. */
#ifndef TIM_INTERCEPT_HEAP_H
#define TIM_INTERCEPT_HEAP_H

#include "intercept/heap_ledger.h"
#include "record/thread.h"

/* Each has a row of its name. */
#define TIM_HEAP_FUNCTIONS(X)           \
    X(MALLOC, "malloc")                 \
    X(CALLOC, "calloc")                 \
    X(REALLOC, "realloc")               \
    X(REALLOCARRAY, "reallocarray")     \
    X(ALIGNED_ALLOC, "aligned_alloc")   \
    X(POSIX_MEMALIGN, "posix_memalign") \
    X(MEMALIGN, "memalign")             \
    X(VALLOC, "valloc")                 \
    X(PVALLOC, "pvalloc")               \
    X(FREE, "free")                     \
    X(NEW, "operator new")              \
    X(NEW_ARRAY, "operator new[]")      \
    X(DELETE, "operator delete")        \
    X(DELETE_ARRAY, "operator delete[]")

enum tim_heap_function {
#define TIM_ENUMERATOR(name, label) TIM_HEAP_##name,
    TIM_HEAP_FUNCTIONS(TIM_ENUMERATOR)
#undef TIM_ENUMERATOR
    TIM_HEAP_FUNCTION_COUNT
};

/* Where a function's calls went last time. */
struct tim_heap_row {
    const struct tim_node *place;
    struct tim_node *node;
};

#define TIM_HEAP_GUESSES 1024

struct tim_heap_thread {
    struct tim_ledger ledger;
    int64_t level_to_publish; /* the process's row is brought up to date above this */
    uint32_t generation;      /* that it has caught up with; never one in a forked child */
    bool keeps_counting_on;
    struct tim_heap_row rows[TIM_HEAP_FUNCTION_COUNT];
    struct tim_spread_record *buckets[TIM_HEAP_GUESSES]; /* by row and key; each may be wrong */
};

struct tim_heap_local {
    struct tim_heap_thread *own; /* NULL until it is needed, and after the thread's end */
    /* heap_hooks.c */
    size_t outer_request;
    const void *latest_block;
    bool is_freeing;

    bool is_busy; /* with a ledger, so a signal handler must keep away from all of them */
    bool has_ended;
};

extern TIM_HIDDEN TIM_THREAD_LOCAL struct tim_heap_local tim_heap_local;
/* Calls are counted while this is not 0. Frees are followed in any case. */
extern TIM_HIDDEN uint32_t tim_heap_users;

TIM_INLINE void tim_heap_set_busy(bool is_busy)
{
    TIM_SIGNAL_FENCE();
    tim_heap_local.is_busy = is_busy;
    TIM_SIGNAL_FENCE();
}

/* The claimed thread's state, after any set-up that it needs. NULL if it cannot have one. */
struct tim_heap_thread *tim_heap_catch_up(struct tim_thread *self);

/* Whether that is for the whole process, and not only while some laps run. */
bool tim_heap_measures_process(void);
void tim_heap_prepare_for_forks(void);

/* Hooks the allocator, once. Enters the dynamic loader. False, after a warning, if it cannot. */
bool tim_heap_hooks_install(void);
bool tim_heap_hooks_are_impossible(void);

/* The row of the whole process: one lap, which is rewritten so that it survives a kill. */
void tim_heap_process_begin(int64_t level);
/* `self` is claimed. Leaves the work to another thread that is at it, unless `is_last`. */
void tim_heap_process_publish(struct tim_thread *self, int64_t level, int64_t highest,
                              bool is_last);

#endif
