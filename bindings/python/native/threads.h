/* What the extension keeps for each thread. A lap can be ended only by the thread that began it, so
 * others leave that thread a chore, with the tick at which the lap was over. */
#ifndef TIM_PYTHON_THREADS_H
#define TIM_PYTHON_THREADS_H

#include "interpreter.h"

/* musl refuses the quicker model to a library that is loaded late. */
#ifdef __GLIBC__
#define TIM_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define TIM_THREAD_LOCAL _Thread_local
#endif

enum tim_profiler {
    TIM_FUNCTIONS,
    TIM_LINES,
    TIM_PROFILERS,
};

/* A running call, or the running line of one. */
struct tim_call {
    const void *identity; /* its frame, or the definition of a built-in function */
    size_t depth;         /* of measured calls, with this one */
    struct timemory_bundle bundle;
};

struct tim_calls {
    struct tim_call *items;
    size_t count;
    size_t capacity;
    uint64_t stopped_at; /* a chore; 0 if there is none */
};

struct tim_thread {
    unsigned long ident; /* as in the module threading */
    bool has_chores;
    bool is_muted;        /* the profilers leave it alone, until the code of __main__ runs */
    bool awaits_main;     /* until then, starting a profiler does not end that */
    bool is_in_component; /* so the recorder is busy */
    bool has_ended;
    unsigned library_calls; /* see tim_python_call_begin */
    const void *main_frame; /* when this one returns, the thread is muted */
    struct tim_calls calls[TIM_PROFILERS];

    uintptr_t middle_of_stack; /* events_frames.c */

    /* laps.c */
    struct tim_lap **entered;
    size_t entered_count;
    size_t entered_capacity;
    size_t watched_laps;
    struct tim_lap *laps_to_end;

    size_t references;
    struct tim_thread *next;
};

extern TIM_THREAD_LOCAL struct tim_thread *tim_current_thread;
extern struct tim_thread *tim_live_threads;

struct tim_thread *tim_thread_slowly(void);
void tim_thread_release(struct tim_thread *thread);

/* The calling thread, with its chores done. NULL with MemoryError. */
static inline struct tim_thread *tim_thread(void)
{
    struct tim_thread *thread = tim_current_thread;
    return thread && !thread->has_chores ? thread : tim_thread_slowly();
}

/* Mutes those whose ident is in the tuple, also if they are first seen before the next call. */
PyObject *tim_mute_threads(PyObject *module, PyObject *idents);

/* Makes room for one more item, or returns false. */
bool tim_grow(void *items, size_t count, size_t *capacity, size_t item_size);

#endif
