/* What timemory's own adapters need beyond the public interface. This header carries no promise:
 * any release may change it, and then changes its version. */
#ifndef TIMEMORY_UNSTABLE_H
#define TIMEMORY_UNSTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "timemory/linkage.h"

TIMEMORY_BEGIN_DECLARATIONS

#define TIMEMORY_UNSTABLE_VERSION 1

/* The variables in which `timemory-run` passes on those of its options that are no settings. A list
 * has one item on each line. */
#define TIMEMORY_ORDER_NAMED "TIMEMORY_RUNNER_NAMED" /* set if TIMEMORY_FUNCTIONS is the user's */
#define TIMEMORY_ORDER_MODULES "TIMEMORY_RUNNER_MODULES"
#define TIMEMORY_ORDER_EXCLUDED_MODULES "TIMEMORY_RUNNER_EXCLUDED_MODULES"
#define TIMEMORY_ORDER_COLLECTIONS "TIMEMORY_RUNNER_COLLECTIONS"
#define TIMEMORY_ORDER_LEAST_SIZE "TIMEMORY_RUNNER_LEAST_SIZE"
#define TIMEMORY_ORDER_LEAST_LOOP_SIZE "TIMEMORY_RUNNER_LEAST_LOOP_SIZE"
#define TIMEMORY_ORDER_DYNAMIC_CALLS "TIMEMORY_RUNNER_DYNAMIC_CALLS"
#define TIMEMORY_ORDER_STDLIB "TIMEMORY_RUNNER_STDLIB"
#define TIMEMORY_ORDER_MODE "TIMEMORY_RUNNER_MODE" /* always set */
/* A descriptor. The process writes a line for each function there, and ends before its own code
 * runs: 1 if it is taken, 1 if it overlaps another, its size, module and name, between tabs. */
#define TIMEMORY_ORDER_LISTING "TIMEMORY_RUNNER_LISTING"
#define TIMEMORY_ORDER_INIT_FUNCTIONS "TIMEMORY_RUNNER_INIT_FUNCTIONS"
#define TIMEMORY_ORDER_FINI_FUNCTIONS "TIMEMORY_RUNNER_FINI_FUNCTIONS"

struct dl_phdr_info;
struct timemory_ranks;

/* A function whose calls become regions. */
struct timemory_function {
    const char
        *name;    /* the label, which may be mangled; copied. NULL if it is not to be measured */
    void *onward; /* of a patched function: its displaced instructions, which jump back */
    /* Called when the function has been switched off; may be NULL. For a patched function that is
     * once. For compiled hooks it is now and then, with the return address of one that still runs.
     * Any thread, possibly in a signal handler, and other threads may be running the function. */
    void (*remove)(void *context, void *hook_return);
    void *context;
};

/* They hold for all functions. Zero leaves an option as it is. */
struct timemory_function_options {
    const char *components; /* NULL: those of the thread's regions */
    /* A function is switched off when a row of it has this many laps, and a mean below this. */
    uint64_t throttle_count;
    uint64_t throttle_ns;
    /* Fills in a function that a compiled hook has named for the first time, and returns whether
     * it knows it. Under the library's lock, possibly in a signal handler or inside malloc. */
    bool (*describe)(const void *address, struct timemory_function *function);
};

struct timemory_unstable {
    /* Starts the recorder. Returns false, after a warning, if functions cannot be measured. */
    bool (*functions_configure)(const struct timemory_function_options *options);

    /* For libtimemory-compiler-instrument: takes on 3.3's settings for it, and starts. */
    void (*functions_start_compiled)(void);

    /* Patched functions. With every register as it was at the function's entry, push the handle
     * and jump to `function_entry`. NULL without memory. An address may be added again. */
    void *(*function_add)(const void *address, const struct timemory_function *function);
    void (*function_entry)(void);
    /* Why no wrapper can stand around a function of this name, or NULL. */
    const char *(*function_hazard)(const char *symbol);

    /* So that `timemory run` does not say that nothing matched. */
    void (*note_functions_taken)(void);

    /* The hooks of -finstrument-functions. Jump to them: they read their caller's frame. */
    void (*function_enter)(void *address, void *call_site);
    void (*function_exit)(void *address, void *call_site);
    /* Leads every object's calls of __cyg_profile_func_enter and _exit to those. */
    bool (*functions_take_hooks)(void);
    /* The code in this range has been unloaded; describe it anew. */
    void (*functions_forget)(const void *start, size_t size);

    /* Calls `notice` now, and whenever libraries may have been loaded: once they are relocated, and
     * where possible before their constructors. Several threads may be in it at once. */
    void (*watch_libraries)(void (*notice)(void));
    /* dl_iterate_phdr, kept out of the way of a fork, whose child would inherit its lock. */
    void (*visit_libraries)(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument);

    /* Whether the thread of this id is one of timemory's, which run none of the program's code. */
    bool (*is_helper_thread)(int id);

    /* Called once by `timemory run --pid`, on a new thread. Without that the next two are false. */
    void (*attach)(void *attachment);
    /* Calls `work` while all other threads are stopped, with the places where they will go on.
     * They may hold any lock. False if they could not be stopped. */
    bool (*stop_threads)(void (*work)(const uintptr_t *places, size_t count, void *argument),
                         void *argument);
    /* Shows a text on the command's stderr, since the program's is not ours to write to. */
    bool (*print_in_command)(const char *text, size_t size);

    /* A TIMEMORY_ variable as the settings saw it, or NULL. The text lasts. */
    const char *(*variable)(const char *name);
    /* A line on stderr, or in the summary of `timemory run`. The same text is given once. */
    void (*warn)(const char *format, ...);

    /* Ranks; see docs/ranks.md. One thread at a time may call these, before or after timemory has
     * been finalized. Each failure comes with a warning that names its cause. */

    /* Says which of how many ranks this process is. `run` names the launch, the same on all ranks,
     * and is copied; NULL keeps the name. A profile that was begun under another name moves.
     * From now on a merge is expected, so finalizing leaves the 3.3 files to it, or to the exit. */
    void (*rank_join)(int rank, int size, const char *run);
    /* The name of this process's run: under 128 bytes, and valid for ever. */
    const char *(*rank_run)(void);
    /* Once, after `rank_join`. Takes a snapshot of this process, in which open regions last until
     * now. Recording continues. NULL on failure; go on to tell the other ranks, and to `merge_end`.
     */
    struct timemory_ranks *(*merge_begin)(void);
    /* Adds another rank's `merge_bytes`, which need no alignment and are not kept. Rows come in the
     * order of folding, so fold lower ranks first. Returns 0 or a negative errno value; after a
     * failure `merge_bytes` and `merge_write` fail too. */
    int (*merge_fold)(struct timemory_ranks *merge, const void *bytes, size_t size);
    /* All that has been folded, in under 2 GB. Valid until the next call with this merge; NULL on
     * failure. */
    const void *(*merge_bytes)(struct timemory_ranks *merge, size_t *size);
    /* On rank 0: writes the one .tim and the 3.3 files. Refuses unless every rank has been folded
     * in. Returns 0 or a negative errno value. */
    int (*merge_write)(struct timemory_ranks *merge);
    /* On every rank; `merge` may be NULL, and is freed. `written` says that rank 0's `merge_write`
     * returned 0. When in doubt say false: the rank's file stays, and nothing is counted twice. */
    void (*merge_end)(struct timemory_ranks *merge, bool written);
};

/* NULL unless `version` is the library's TIMEMORY_UNSTABLE_VERSION. */
TIMEMORY_FUNCTION(const struct timemory_unstable *, timemory_unstable, (int version), return NULL)

TIMEMORY_END_DECLARATIONS

#endif
