/* What timemory's own adapters need beyond the public interface. This header carries no promise:
 * any release may change it, and then changes its version. */
#ifndef TIMEMORY_UNSTABLE_H
#define TIMEMORY_UNSTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "timemory/component.h"
#include "timemory/context.h"

TIMEMORY_BEGIN_DECLARATIONS

#define TIMEMORY_UNSTABLE_VERSION 2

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

/* NVTX loads the one tool that this variable names. */
#define TIMEMORY_NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define TIMEMORY_NVTX_TOOL "libtimemory-nvtx.so"

/* CUDA's driver calls the library that this variable names. */
#define TIMEMORY_GPU_VARIABLE "CUDA_INJECTION64_PATH"
#define TIMEMORY_GPU_TOOL "libtimemory-cuda.so"
/* Set in `timemory avail`, which unlike a measured program may start a driver to ask it. */
#define TIMEMORY_ORDER_PROBING "TIMEMORY_RUNNER_PROBING"

struct dl_phdr_info;
struct timemory_bundle;

/* One function that stands in for many, whose arguments and results are all integers or pointers.
 */
struct timemory_wrapper {
    bool (*matches)(const char *symbol); /* under the library's lock, inside the dynamic loader */
    void (*function)(void);
    void *hook; /* the library's */
};

struct timemory_wrapped {
    void *original;
    const char *symbol;
    void **note;          /* the wrapper's own, for this definition of the symbol; NULL at first */
    bool is_suppressed;   /* the call is timemory's, or beneath a suppression */
    const void *importer; /* under lazy binding, an address in the object that imports the symbol */
};

/* A function whose calls become regions. */
struct timemory_function {
    /* The label, which may be mangled; copied. NULL if it is not to be measured. */
    const char *name;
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

/* Takes the next piece of some output. Returns 0 or a negative errno value. */
typedef int (*timemory_sink)(void *context, const char *bytes, size_t size);

/* What libtimemory-mpi-<abi>.so exports as `timemory_mpi_adapter`. */
struct timemory_mpi_adapter {
    int version; /* TIMEMORY_UNSTABLE_VERSION */
    /* Before the program's MPI_Init or MPI_Init_thread. False if that is to be left out because
     * `start` has done it; then `provided` is filled in, unless it is NULL. */
    bool (*before_init)(int *provided);
    /* Whenever a setting may have changed, from any thread. */
    void (*follow_settings)(void);
    /* Whenever MPI may have begun to run: arranges for the merge. */
    void (*attach)(void);
    /* Before the program's MPI_Finalize. False if `end` has done that. */
    bool (*before_finalize)(void);
    /* For TIMEMORY_MPI_INIT and TIMEMORY_MPI_FINALIZE. */
    void (*start)(void);
    void (*end)(void);
    /* Collective while MPI runs: rank 0's sink gets the bytes of all other ranks. */
    int (*gather)(const void *bytes, size_t size, timemory_sink sink, void *context);
};

/* A flag of a component whose settings choose its values: reports name even a single one. */
#define TIMEMORY_CHOSEN_VALUES (1U << 29)

/* Flags of a component whose laps are all late ones, in rows below the regions. Each row of its
 * report includes those below it. In a region or a bundle its hooks run, but it takes no laps. */
#define TIMEMORY_KEEPS_REGIONS (1U << 28)
#define TIMEMORY_CHARGED_LATE (1U << 30 | TIMEMORY_KEEPS_REGIONS)

/* A flag of a component whose instances have their whole totals only after TIMEMORY_GET. */
#define TIMEMORY_TOTAL_AT_GET (1U << 26)

/* Where a thread was when it started work on a device. Copy it freely; it is never released. With
 * `place.opaque[0]` set to 0 it is the top of that thread's tree. */
struct timemory_origin {
    void *thread;
    struct timemory_context place;
};

struct timemory_late_lap {
    struct timemory_origin origin;
    const struct timemory_component *component; /* as registered */
    /* The row below the origin, and that row's child or NULL; they may be mangled. Without a label
     * it is the origin's own row, which is not for TIMEMORY_CHARGED_LATE. */
    const char *label;
    const char *detail;
    /* In raw units. The rule RATIO is only for real values with TIMEMORY_CHARGED_LATE, and makes
     * their totals weighted means: the lap's weight, real and above 0, follows the last value. */
    const union timemory_number *values;
    /* For timelines: the name of a track or NULL, and two values of `ticks`. */
    const char *track;
    uint64_t start;
    uint64_t end;
};

enum timemory_occasion {
    TIMEMORY_SNAPSHOT, /* results are about to be read, merged or cleared; recording goes on */
    TIMEMORY_END,      /* finalization: usually after the exit handlers, where CUDA shuts down */
    /* The same for _exit or a crash, possibly in a signal handler or inside malloc. */
    TIMEMORY_ABRUPT_END,
};

struct timemory_settler {
    /* Adds the late laps that it can. Any thread, several at once, and also in forked children. */
    void (*settle)(enum timemory_occasion occasion);
    struct timemory_settler *next; /* the library's */
};

/* A component that src/components/adapted.c lists. */
struct timemory_adapted {
    /* Its name, and the fields from `flags` on. They are not copied or checked, and `reading_count`
     * has no default. `unavailable` also serves listings, so it must start nothing. */
    struct timemory_component component;
    /* May be NULL. Once, before the first lap and only if it is available. It may change the label
     * and those fields of the registered description. Returns NULL, or why it cannot measure. */
    const char *(*prepare)(struct timemory_component *component);
};

/* What a library of such components exports as `timemory_adapter`. */
struct timemory_adapter {
    int version;                                      /* TIMEMORY_UNSTABLE_VERSION */
    const struct timemory_adapted *const *components; /* ended by NULL */
};

/* libtimemory-cuda.so exports the second as `timemory_gpu_metrics`. It initializes CUDA, and
 * returns NULL or why it cannot list them. */
typedef void (*timemory_metric_visitor)(void *context, const char *name, const char *summary);
typedef const char *(*timemory_metric_lister)(timemory_metric_visitor visit, void *context);

/* The components that `charge` adds to. */
enum timemory_amount {
    TIMEMORY_AMOUNT_KOKKOS_MEMORY,
    TIMEMORY_AMOUNT_MPI_DATA,
    TIMEMORY_AMOUNT_NCCL_DATA,
};

struct timemory_setting_description {
    const char *name; /* as in "MAX_DEPTH" */
    const char *description;
    const char *type; /* "flag", "integer", "real", "percent" or "text" */
    bool is_set;      /* to anything, by anyone */
};

enum timemory_rendering {
    /* Of 3.3's files, the member of "timemory" for each component, with a comma after it. */
    TIMEMORY_RENDER_FLAT_JSON,
    TIMEMORY_RENDER_TREE_JSON,
    TIMEMORY_RENDER_TABLES,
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

    /* So that `timemory run` does not say that nothing matched, or that no Python was profiled. */
    void (*note_functions_taken)(void);
    void (*note_python_profiled)(void);

    /* The hooks of -finstrument-functions. Jump to them: they read their caller's frame. */
    void (*function_enter)(void *address, void *call_site);
    void (*function_exit)(void *address, void *call_site);
    /* Leads every object's calls of __cyg_profile_func_enter and _exit to those. */
    bool (*functions_take_hooks)(void);
    /* The code in this range has been unloaded; describe it anew. */
    void (*functions_forget)(const void *start, size_t size);

    /* Calls `notice` now, and whenever libraries may have been loaded: once they are relocated,
     * and where possible before their constructors. Several threads may be in it at once. */
    void (*watch_libraries)(void (*notice)(void));
    /* dl_iterate_phdr, kept out of the way of a fork, whose child would inherit its lock. */
    void (*visit_libraries)(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument);

    /* Whether the thread of this id is one of timemory's, which run none of the program's code.
     */
    bool (*is_helper_thread)(int id);
    /* Detached, with signals blocked. Returns 0, or anything else if there is no thread. */
    int (*start_helper_thread)(void *(*body)(void *) );

    /* Called once by `timemory run --pid`, on a new thread. Without that the next two are
     * false. */
    void (*attach)(void *attachment);
    /* Calls `work` while all other threads are stopped, with the places where they will go on.
     * They may hold any lock. False if they could not be stopped. */
    bool (*stop_threads)(void (*work)(const uintptr_t *places, size_t count, void *argument),
                         void *argument);
    /* Shows a text on the command's stderr, since the program's is not ours to write to. */
    bool (*print_in_command)(const char *text, size_t size);

    /* A TIMEMORY_ variable as the settings saw it, or NULL. The text lasts. */
    const char *(*variable)(const char *name);
    /* Leads calls through the dynamic linker to the wrapper, for good. */
    bool (*wrap)(struct timemory_wrapper *wrapper);
    /* What the wrapper's function does first, once. */
    struct timemory_wrapped (*take_call)(const struct timemory_wrapper *wrapper);
    /* Shows `see` the six integer registers and the return address of each call of `symbol`, whose
     * text must last. The call then goes on untouched, so it may be variadic. `see` returns false.
     */
    bool (*observe)(const char *symbol,
                    bool (*see)(const uintptr_t *arguments, const void *caller));
    /* Brings the file in the output folder up to date. */
    void (*save_profile)(void);
    /* Completes that file and writes no other, for a process that is about to call _exit. */
    void (*finalize_abruptly)(void);
    /* <output folder>/runs/<run>, which need not exist. `path` has PATH_MAX bytes. Returns 0 or a
     * negative errno value. */
    int (*run_folder)(char *path);

    /* A wait that is known only afterwards becomes a lap of wall_clock, between two values of
     * `ticks`. Any thread may add it in the name of the one that called `thread`, which may be
     * NULL. */
    uint64_t (*ticks)(void);
    void *(*thread)(void);
    void (*add_wait)(void *thread, const struct timemory_context *parent, const char *label,
                     uint64_t start, uint64_t end);
    /* The same for a lap during which the thread went on, so its parent keeps its self time. */
    void (*add_span)(void *thread, const struct timemory_context *parent, const char *label,
                     uint64_t start, uint64_t end);
    /* A copy that lasts, the same for equal texts, even while recording is paused. */
    const char *(*keep_label)(const char *text);
    /* For a lap of wall_clock that was over at an earlier tick. */
    void (*end_record_at)(uint64_t id, uint64_t tick);
    void (*bundle_destroy_at)(struct timemory_bundle *bundle, uint64_t tick);
    /* Members that a user bundle has while no setting or call gives it any. */
    void (*add_default_members)(const char *user_bundle, const char *components);
    /* One lap in the row of this label below the thread's open region, or in its child `detail`
     * unless that is NULL. Rows above include it. */
    void (*charge)(enum timemory_amount kind, const char *label, const char *detail,
                   int64_t amount);

    /* The calling thread's open region. False if the component is not to be measured now: paused,
     * switched off, or inside a hook. */
    bool (*capture_origin)(struct timemory_origin *origin,
                           const struct timemory_component *component);
    /* In an instance's hooks: its own region. False if that has no row. A STOP that leaves its lap
     * to `add_late_laps` sets the error -ENOMSG. */
    bool (*capture_row)(struct timemory_origin *origin, const struct timemory_instance *instance);
    /* In the name of each origin's thread, even if that has ended or recording is paused. From any
     * thread, also in a hook. A call takes the library's lock, which costs two system calls. */
    void (*add_late_laps)(const struct timemory_late_lap *laps, size_t count);
    /* For good, and once for each. */
    void (*add_settler)(struct timemory_settler *settler);

    /* A line on stderr, or in the summary of `timemory run`. The same text is given once. */
    void (*warn)(const char *format, ...);

    /* For components that drive other tools. */

    /* As a report of this stem would be named, in a folder that then exists. `path` has PATH_MAX
     * bytes. Returns 0 or a negative errno value. */
    int (*output_path)(char *path, const char *stem, const char *extension);
    int (*rank)(void);            /* -1 outside a launch of several tasks */
    uint32_t (*fork_epoch)(void); /* 1, and one more in each generation of forked children */
    /* In the child of a raw clone or _Fork, the locks of libc may be held for ever. */
    bool (*fork_bypassed_libc)(void);
    /* Whether this thread is ending its regions for _exit, possibly in a signal handler. */
    bool (*is_ending_abruptly)(void);

    /* The merge of ranks; see docs/mpi.md. One thread calls these, before or after timemory has
     * been finalized. Those that return a number give 0 or a negative errno value. */

    /* From now on a merge is expected, so finalizing leaves the 3.3 files to it, or to the
     * exit. */
    void (*rank_join)(int rank, int size);
    double (*merge_timeout)(void); /* in seconds */
    /* Ends the calling thread's regions, and takes a snapshot. Recording goes on. */
    int (*merge_begin)(void);
    /* Adds another rank's `merge_bytes`. Rows come in the order of folding. */
    int (*merge_fold)(const void *bytes, size_t size);
    /* All that has been folded; valid until `merge_end`. */
    const void *(*merge_bytes)(size_t *size);
    /* On rank 0: writes the merged file. Returns a verdict for all ranks, or an errno value. */
    int (*merge_write)(void);
    /* With that result, or any negative one if it is not known: the rank's own file then stays,
     * and readers count nothing twice. It need not follow a `merge_begin`. */
    void (*merge_end)(int verdict);

    /* For the Python package. */

    /* For TIMEMORY_PLOT_OUTPUT, unless TIMEMORY_PYTHON_EXE is set. `path` is not copied. */
    void (*plot_with)(const char *path);
    /* Whether the environment asks for wrappers, samples or another source of events. */
    bool (*has_sources)(void);
    /* False past the last. */
    bool (*describe_setting)(size_t index, struct timemory_setting_description *description);
    /* Names of 3.3 that are accepted and have no effect, separated by spaces. */
    const char *reserved_settings[2];
    void (*reread_environment)(bool only_if_started);
    /* NULL if none has this number. Unlike timemory_component_next, it neither loads the plug-ins
     * nor fixes the clock. */
    const struct timemory_component *(*component_at)(int number);
    int component_numbers;
    /* The unit in reports. Returns how many raw amounts it has. */
    double (*unit)(const struct timemory_value *value, char *name, size_t size);
    /* The results so far. With `all_ranks` it is collective, and rank 0 gets every rank's. */
    int (*snapshot)(bool all_ranks, timemory_sink sink, void *context);
    /* A snapshot as the reports show it; with NULL, all components. */
    int (*render)(const void *snapshot, size_t size, enum timemory_rendering rendering,
                  const char *components, timemory_sink sink, void *context);
};

/* NULL unless `version` is the library's TIMEMORY_UNSTABLE_VERSION. */
TIMEMORY_FUNCTION(const struct timemory_unstable *, timemory_unstable, (int version), return NULL)

TIMEMORY_END_DECLARATIONS

#endif
