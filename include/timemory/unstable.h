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

struct dl_phdr_info;
struct timemory_ranks;

/* A function whose calls become regions. */
struct timemory_function {
    const char
        *name;    /* the label, which may be mangled; copied. NULL if it is not to be measured */
    void *onward; /* of a patched function: its displaced instructions, which jump back */
    /* Called when the function has been switched off; may be NULL. For a patched function that is
     * once. For compiled hooks it is once for each call of a hook, with its return address. Any
     * thread, possibly in a signal handler, and other threads may be running the function. */
    void (*remove)(void *context, void *hook_return);
    void *context;
};

/* Those given last hold for all functions. Zero is the default. */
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

    /* Patched functions. With every register as it was at the function's entry, push the handle
     * and jump to `function_entry`. NULL without memory. An address may be added again. */
    void *(*function_add)(const void *address, const struct timemory_function *function);
    void (*function_entry)(void);
    /* Why no wrapper can stand around a function of this name, or NULL. */
    const char *(*function_hazard)(const char *symbol);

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
