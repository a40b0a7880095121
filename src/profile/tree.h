/* One component's call tree, merged over a profile's threads and processes. */
#ifndef TIM_PROFILE_TREE_H
#define TIM_PROFILE_TREE_H

#include "profile/profile.h"
#include "profile/summary_format.h"

/* What stays in rows of its own. A worker's rows hang under the main thread's row either way. */
enum tim_grouping {
    TIM_MERGE_ALL,
    TIM_BY_RANK,
    TIM_BY_PROCESS,
    TIM_BY_THREAD,
};

/* Rows link by index. Row 0 is the root, which stands for no region, so 0 also means "none". */
struct tim_row {
    const struct tim_label *label; /* demangled; any bytes but NUL */
    uint32_t parent;
    uint32_t first_child; /* siblings are in order of first entry */
    uint32_t next_sibling;
    uint32_t depth;        /* 0 for the root's children */
    uint32_t contributors; /* the first of its list, by process and then by thread; never empty */
    uint32_t open;         /* laps still running */
    uint64_t count;        /* finished laps */
    bool is_region;        /* not only a frame of samples */
    bool is_switched_off;  /* a function whose later calls were not measured */
    bool is_partial;       /* that, or below one: its later laps are in a row further up */
    bool is_unknown; /* in a span: the recorder had no memory for its history, so `count` is void */
    bool is_parent;  /* of rows that were recorded, whether or not they are linked */
    bool is_hidden;  /* by a report, which has unlinked it */
};

struct tim_contributor {
    uint32_t process; /* index into the profile's processes */
    uint32_t thread;  /* 0 is the main thread; at most TIM_OTHER_THREADS */
    uint32_t next;
};

struct tim_tree {
    const struct tim_profile *profile;
    const struct timemory_component *component;
    enum tim_grouping grouping;
    TIM_ARRAY(struct tim_row) rows; /* just the root if the component measured nothing */
    TIM_ARRAY(struct tim_contributor) contributors;
    TIM_ARRAY(struct tim_imbalance) imbalances; /* see profile/imbalance.h */
    struct tim_totals *totals;                  /* read through tim_tree_figures */
    const struct tim_tree *unfolded;            /* NULL unless it came from profile/fold.h */
    uint64_t hidden_values;                     /* a bit for each that a report leaves out */
    size_t hidden_rows;
};

/* `component` is one of the profile's. Regions that did not measure it are left out, and their
 * children move up; with TIM_SUMS_UPWARDS they stay, and include the laps below them.
 * Percentiles cost time and memory, so they are optional.
 * Returns 0, or -ENOMEM with nothing to free. */
int tim_tree_merge(struct tim_tree *tree, const struct tim_profile *profile,
                   const struct timemory_component *component, enum tim_grouping grouping,
                   bool with_percentiles);
void tim_tree_free(struct tim_tree *tree);
/* Links rows that have only their parents, which come before them. */
void tim_tree_link_rows(struct tim_tree *tree);
/* Unlinks the rows that are hidden, except those above one that is not. */
void tim_tree_drop_hidden_rows(struct tim_tree *tree);

/* Pre-order, without recursion, since trees can be 65,535 deep:
 *     for (uint32_t row = tim_tree_next(tree, 0); row; row = tim_tree_next(tree, row)) */
static inline uint32_t tim_tree_next(const struct tim_tree *tree, uint32_t row)
{
    const struct tim_row *rows = tree->rows.items;
    if (rows[row].first_child)
        return rows[row].first_child;
    while (row && !rows[row].next_sibling)
        row = rows[row].parent;
    return rows[row].next_sibling;
}

/* Such a row of malloc_gotcha is no part of the rows above it, nor of the whole. */
bool tim_tree_row_holds_frees(const struct tim_tree *tree, uint32_t row);

/* One value of one row, in the raw units of its quantity. Without a finished lap the statistics
 * are 0. In a span of the run (profile/intervals.h), what is unknown is NAN. */
struct tim_figures {
    /* Over all finished laps on all threads. For a ratio, `numerator` over `denominator`. */
    double total;
    int64_t exact_total; /* the same without rounding to 53 bits, for whole-number values */
    double numerator;    /* for a ratio; otherwise `total` and 0 */
    double denominator;

    /* Statistics with one sample per lap. `lap_sum` equals `total` unless the value is a ratio. */
    double lap_sum;
    double mean;
    double min;
    double max;
    double variance; /* of a sample; 0 below two laps */
    double stddev;
    double sum_of_squares;

    /* What the laps still running had reached at the process's last event, for elapsed time. */
    double open_at_least;
    /* These two include `open_at_least`. */
    double slowest; /* the largest total of one thread */
    double self; /* less the children that ran on the same thread; for a ratio, of what is left */
    uint32_t threads;
};

void tim_tree_figures(const struct tim_tree *tree, uint32_t row, uint32_t value,
                      struct tim_figures *figures);

/* The lap at this fraction (0.5 for the median) by nearest rank, within 2 %. NAN if the row has no
 * finished lap, if percentiles were not asked for, or if the recorder had no memory for them. */
double tim_tree_percentile(const struct tim_tree *tree, uint32_t row, uint32_t value,
                           double fraction);

/* Counts the laps into equal bins from the row's minimum to its maximum, after `scale`, unless that
 * is NULL. False where the percentiles are unknown. */
bool tim_tree_histogram(const struct tim_tree *tree, uint32_t row, uint32_t value,
                        double (*scale)(double), uint64_t *bins, size_t bin_count);

#endif
