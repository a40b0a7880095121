/* A format of `timemory report` is one file in this folder, with a line that starts
 * `const struct tim_format <name> =`. The build finds it there. This folder is not part of
 * libtimemory, so it may use malloc, stdio and the locale. */
#ifndef TIM_REPORT_FORMATS_FORMAT_H
#define TIM_REPORT_FORMATS_FORMAT_H

#include "base/emit.h"
#include "profile/tree.h"

struct tim_report {
    const struct tim_profile *profile; /* has at least one process */
    enum tim_grouping grouping;
    bool compares_ranks;  /* the trees have their imbalance */
    size_t older_runs;    /* in the same folders, and left out */
    size_t unread_inputs; /* asked for, but missing or damaged */
    int width;            /* the columns that text may fill */
    bool lines;           /* show the lines of source that samples fell on */
};

struct tim_format {
    const char *name;
    const char *summary; /* its line in `timemory report --help` */
    /* Returns 0 or a negative errno value. The emitter keeps its own errors. */
    int (*write)(const struct tim_report *report, struct tim_emitter *out);
};

/* Merges one component at a time, wall_clock first and the rest by enumerator, and visits those
 * that have rows. Stops at the first result that is not 0, and returns it. */
int tim_report_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context);

#endif
