/* A format of `timemory report` is one file in this folder, with a line that starts
 * `const struct tim_format <name> =`. The build finds it there. This folder is not part of
 * libtimemory, so it may use malloc, stdio and the locale. */
#ifndef TIM_REPORT_FORMATS_FORMAT_H
#define TIM_REPORT_FORMATS_FORMAT_H

#include "base/emit.h"
#include "report/formats/shape.h"

struct tim_source_file {
    const char *path;
    struct tim_source_file *next;
};

struct tim_report {
    const struct tim_profile *profile;   /* has at least one process */
    const struct tim_source_file *files; /* that it was read from */
    enum tim_grouping grouping;
    struct tim_shape shape;
    bool compares_ranks;  /* the trees have their imbalance */
    size_t older_runs;    /* in the same folders, and left out */
    size_t unread_inputs; /* asked for, but missing or damaged */
    int width;            /* the columns that text may fill */
    bool has_colour;
    bool lines; /* show the lines of source that samples fell on */
    /* May be NULL. A tree that the findings merged waits here for its table; the owner frees it. */
    struct tim_tree *spare;
    const struct tim_roofline *roofline; /* NULL unless the run has one, and the format shows it */
};

/* The options that a format can honour. */
enum tim_format_option {
    TIM_TAKES_COMPONENTS = 1 << 0,
    TIM_TAKES_FILTERS = 1 << 1, /* --match, --min-percent, --depth and --sort */
    TIM_TAKES_OUTLINES = 1 << 2,
    TIM_TAKES_GROUPS = 1 << 3,
    TIM_TAKES_SPAN = 1 << 4,
    TIM_TAKES_LINES = 1 << 5,
    TIM_TAKES_ALL = (1 << 6) - 1,
};

struct tim_scaling;

struct tim_format {
    const char *name;
    const char *summary; /* its line in `timemory report --help` */
    unsigned options;
    bool is_binary;
    bool shows_roofline;
    /* Both return 0 or a negative errno value, which is -ECANCELED after a message of their own.
     * The emitter keeps its own errors. */
    int (*write)(const struct tim_report *report, struct tim_emitter *out);
    int (*write_scaling)(const struct tim_scaling *scaling, struct tim_emitter *out); /* or NULL */
};

/* The components that are chosen: as they were named, or else wall_clock first and the rest by
 * enumerator. The list ends in NULL and is to be freed; NULL without memory. */
const struct timemory_component **tim_report_components(const struct tim_report *report);

/* Merges one of them, with all of its rows, or takes the spare. Returns as tim_tree_merge does. */
int tim_report_merge(const struct tim_report *report, const struct timemory_component *component,
                     enum tim_grouping grouping, struct tim_tree *tree);

/* Merges and shapes one of them at a time, and visits those that have rows. Stops at the first
 * result that is not 0, and returns it. */
int tim_report_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context);

/* False if a process did not finish, its file could not grow, or an input could not be read. */
bool tim_report_is_complete(const struct tim_report *report);

#endif
