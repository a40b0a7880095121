/* Any number of .tim images, opened together: what every report starts from. */
#ifndef TIM_PROFILE_PROFILE_H
#define TIM_PROFILE_PROFILE_H

#include <limits.h>

#include "base/arena.h"
#include "base/label.h"
#include <timemory/component.h>

/* Threads from this number up share their trees, and are reported together as "other threads". */
#define TIM_OTHER_THREADS 256

/* A .tim image is one of these when it comes from a file, and several inside the recorder. */
struct tim_span {
    const char *bytes;
    size_t size;
};

typedef TIM_ARRAY(char) tim_bytes;

/* How the name of a launch's merged file starts. */
#define TIM_RANKS_PREFIX "ranks-"

/* Where a profile is mapped if the output folder cannot hold it. */
#define TIM_NODE_LOCAL_FOLDER "/dev/shm"

/* These numbers are in the files. */
enum tim_ending {
    TIM_ENDING_UNKNOWN = 0, /* the program still runs, or `timemory run` was killed */
    TIM_ENDING_EXIT = 1,
    TIM_ENDING_SIGNAL = 2,
    TIM_ENDING_DETACHED = 3, /* the program went on */
    TIM_ENDING_GONE = 4,     /* while attached to; only its parent learns how */
};

/* A program that `timemory run` started, with all the descendants that were waited for. */
struct tim_outcome {
    const char *run;
    const char *command;
    const char *label; /* may be empty */
    uint32_t ending;   /* until it is known, all of the following but the delay are 0 */
    int32_t code;      /* the exit status or the signal */
    uint64_t elapsed_ns;
    uint64_t user_ns;
    uint64_t system_ns;
    uint64_t peak_bytes; /* the resident memory of the largest process */
    uint64_t delay_ns;
    /* Set by tim_profile_gather_outcomes. Times are since 1970. */
    int64_t started_ns; /* before the launch was prepared, which `elapsed_ns` leaves out */
    int64_t written_ns;
    int32_t rank;
};

/* Of a process that has not finished. Its file seldom tells, so this is for the command to find. */
enum tim_fate {
    TIM_FATE_UNKNOWN,
    TIM_FATE_RUNNING,
    TIM_FATE_DIED,
};

struct tim_process {
    const char *run; /* the id of its launch */
    const char *host;
    const char *command; /* the arguments, joined by spaces */
    const char *boot_id;
    uint64_t build; /* tells builds of the executable apart; 0 if unknown */
    int32_t pid;
    int32_t rank;       /* -1 outside a parallel launch */
    int64_t started_ns; /* since 1970 */
    int64_t started_boottime_ns;
    int64_t elapsed_ns;  /* from then until it finished, or until its last event */
    int64_t overhead_ns; /* an estimate of what its markers cost, summed over threads */
    int64_t worst_thread_overhead_ns;
    int64_t busy_ns;     /* how long its recording threads lived, summed; at least `elapsed_ns` */
    uint32_t threads;    /* how many recorded */
    uint32_t stands_for; /* processes: 1, many for a summary, 0 for what one did after that */
    bool is_summary;
    bool is_imported; /* from a 3.3 file, which has no times but its regions' */
    bool finished;    /* false if it was killed or still runs */
    bool partial;     /* its file stopped growing, so rows made after that are missing */
    bool overflowed;  /* it reached the memory limit; later new rows are in "(overflow)" */
    bool is_copy;     /* its file is a compact one, not the one that it had mapped */
    struct tim_outcome *outcome; /* NULL unless `timemory run` wrote the file */
    int64_t checkpoint_ns;       /* since 1970, if its file was copied while it ran; else 0 */
    enum tim_fate fate;
    /* If `timemory run` saw it end; see tim_profile_gather_outcomes. */
    const struct tim_outcome *ended_by;
    int64_t ended_boottime_ns;
    struct tim_switched_off *switched_off; /* a list; see profile/switched_off.h */
    struct tim_image *image;
};

/* The intervals of a run; see profile/intervals.h. Times are since 1970. */
struct tim_timeline {
    size_t count;         /* 0 without intervals */
    const int64_t *edges; /* one more than that, ascending */
    int64_t origin_ns;    /* the start of the run */
    int64_t length_ns;    /* what was asked for; intervals that have merged are longer */
    bool is_selected;     /* a span was asked for */
    bool is_narrowed;     /* and it is less than the run */
};

/* All zero is empty. */
struct tim_profile {
    TIM_ARRAY(struct tim_process) processes; /* in the order added */
    /* Each component that some process recorded with, once, without its functions. No string in
     * one is NULL, no `unit_size` is 0, and every value has its name. */
    TIM_ARRAY(const struct timemory_component *) components;
    TIM_ARRAY(const struct tim_outcome *) outcomes; /* see profile/outcome.h */
    struct tim_labels labels;                       /* their notes number them, from 1 */
    struct tim_timeline timeline;
    TIM_ARRAY(struct tim_span) merged_files; /* their mappings */
    /* May be NULL. Is told how many of the processes a long step has been through. */
    void (*progress)(const char *step, size_t done, size_t total);
    bool adds_up_threads; /* an imported row may stand for several threads or ranks */
    bool joins_laps;      /* of a timeline, so that a path has one row */
    struct tim_arena arena;
    char problem[160]; /* why the last addition failed, to follow the file's name in a message */
};

/* Both return 0, or a negative errno value with `problem` set and the profile as it was. The image
 * may be that of a running process. Spans must stay mapped until the profile is freed. */
int tim_profile_add_file(struct tim_profile *profile, const char *path);
int tim_profile_add_spans(struct tim_profile *profile, const struct tim_span *spans, size_t count);
/* The same for the chunks of a merged file, each of which is a process. */
int tim_profile_add_images(struct tim_profile *profile, struct tim_span chunks);
void tim_profile_free(struct tim_profile *profile);

static inline void tim_profile_show_progress(const struct tim_profile *profile, const char *step,
                                             size_t done)
{
    if (profile->progress)
        profile->progress(step, done, profile->processes.count);
}

/* The base name of its command's first word. Returns `name`. */
const char *tim_process_program(const struct tim_process *process, char name[NAME_MAX + 1]);

/* The image of a process that came from a file. */
struct tim_span tim_process_bytes(const struct tim_process *process);

/* When the file's process started, from its header alone. Returns 0 or a negative errno value. */
int tim_profile_peek_start(const char *path, int64_t *started_ns);
/* Also from the header alone. */
bool tim_profile_may_be_checkpoint(const char *path);

#endif
