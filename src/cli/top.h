/* The parts of `timemory top`: the job's files, its recent work, the page, and the screen. */
#ifndef TIM_CLI_TOP_H
#define TIM_CLI_TOP_H

#include <sys/stat.h>

#include "base/map.h"
#include "profile/activity.h"
#include "report/formats/terminal.h"

/* What was done under one path of labels. */
struct tim_top_work {
    uint32_t path;
    double self_ns;
    double total_ns;
    double laps;
};

typedef TIM_ARRAY(struct tim_top_work) tim_top_works;

struct tim_top_region {
    double ticks; /* with its open laps, at the last look */
    uint64_t laps;
    uint32_t path; /* 0 until it is needed */
};

struct tim_top_process {
    const char *file;           /* as it was found */
    const char *original;       /* which it has mapped, if `file` is only a checkpoint */
    struct stat status;         /* of `file`, when it was read */
    struct tim_profile profile; /* of this process alone; empty if it is unreadable or finished */
    struct tim_activity activity;
    int32_t pid;
    int32_t rank;
    int64_t started_ns;
    double elapsed_ns;
    bool is_read;
    bool is_launcher; /* the file of `timemory run`, which has no regions */
    bool has_ended;   /* so it needs no further looks */
    bool finished;

    TIM_ARRAY(struct tim_top_region) regions;
    bool has_baseline;
    uint64_t tick;       /* of the last look */
    tim_top_works rates; /* per nanosecond, for a process that we cannot follow live */
};

struct tim_top_path {
    const struct tim_label *label;
    uint32_t parent;
    uint32_t row; /* scratch */
};

enum tim_top_order {
    TIM_TOP_BY_SELF,
    TIM_TOP_BY_TOTAL,
    TIM_TOP_BY_LAPS,
    TIM_TOP_BY_NAME,
    TIM_TOP_ORDERS,
};

#define TIM_TOP_SAMPLES 8

/* The work of all processes between two looks. Only what changed costs memory. */
struct tim_top_sample {
    double ns;
    tim_top_works works;
};

struct tim_top_job {
    char folder[PATH_MAX];
    char prefix[PATH_MAX];                       /* of the names that belong to the job */
    const char *hint;                            /* what to give `timemory report`; may be NULL */
    int64_t previous_look_ns;                    /* since 1970 */
    int64_t last_look_ns;                        /* monotonic */
    int64_t interval_ns;                         /* until the next one */
    TIM_ARRAY(struct tim_top_process) processes; /* in order of their start */
    struct tim_labels names;                     /* of the files seen */
    struct tim_labels labels;
    const char *command;
    bool has_ended;
    char problem[PATH_MAX + 200]; /* with a file at the last look, or empty */

    TIM_ARRAY(struct tim_top_path) paths; /* entry 0 is the root */
    struct tim_map children;
    struct tim_top_sample samples[TIM_TOP_SAMPLES]; /* the newest first */
    tim_top_works busiest;                          /* their sum over the window, by path */
    enum tim_top_order order;
    double window_ns;
};

/* top_job.c. `target` is a path or a pid. Opening returns false after a message. */
bool tim_top_open(struct tim_top_job *job, const char *target);
void tim_top_look(struct tim_top_job *job);
void tim_top_close(struct tim_top_job *job);
/* NULL if its profile is empty. */
struct tim_process *tim_top_described(const struct tim_top_process *process);

/* top_work.c. A look begins a sample, adds each process to it, and sums up. The last two return
 * false without memory. */
void tim_top_begin_sample(struct tim_top_job *job, double ns);
bool tim_top_add_process(struct tim_top_job *job, struct tim_top_process *process);
bool tim_top_sum_up(struct tim_top_job *job);
void tim_top_sort(struct tim_top_job *job, enum tim_top_order order);

/* top_page.c */
enum tim_top_style {
    TIM_TOP_PLAIN,
    TIM_TOP_STRONG,
    TIM_TOP_FAINT,
    TIM_TOP_TITLES,
    TIM_TOP_FOCUSED_TITLES,
    TIM_TOP_GOOD,
    TIM_TOP_BAD,
    TIM_TOP_BAR,
    TIM_TOP_STYLES,
};

/* Drawing corrects `first` and sets the rest. */
struct tim_top_pane {
    long first;
    long height;
    long count;
};

struct tim_top_page {
    struct tim_terminal terminal;
    int height; /* 0 in a snapshot, which has no keys and needs no scrolling */
    /* Called before a text of that style is written; may be NULL. */
    void (*restyle)(struct tim_top_page *page, enum tim_top_style style);
    void (*end_line)(struct tim_top_page *page);
    int column;

    bool scrolls_threads;
    struct tim_top_pane threads;
    struct tim_top_pane regions;
};

void tim_top_draw(struct tim_top_page *page, const struct tim_top_job *job);

/* top_screen.c. Runs until the user quits. False after a message if there can be no live view. */
bool tim_top_show(struct tim_top_job *job);

#endif
