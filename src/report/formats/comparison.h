/* Whether the runs of a new program are slower than those of a base. docs/diff.md has the method.
 */
#ifndef TIM_REPORT_FORMATS_COMPARISON_H
#define TIM_REPORT_FORMATS_COMPARISON_H

#include "report/formats/format.h"
#include "report/formats/joined.h"
#include "report/formats/metric.h"

#define TIM_FEWEST_RUNS 3
#define TIM_CONFIDENCE 0.99
#define TIM_TIMES_THRESHOLD_TO_DETECT 4

enum tim_side_name {
    TIM_BASE,
    TIM_NEW,
    TIM_SIDES
};

struct tim_side {
    const char *path;                           /* the first that was named */
    TIM_ARRAY(const struct tim_profile *) runs; /* oldest first */
    size_t different;  /* left out: of another program, build or rank count */
    size_t unfinished; /* or with a file that could not be read */
};

enum tim_status {
    TIM_UNCHANGED,
    TIM_WORSE,
    TIM_BETTER,
    TIM_UNCERTAIN, /* the estimate passes the thresholds, but may be noise */
    TIM_NOISY,     /* a large change would go unseen */
    TIM_ADDED,
    TIM_REMOVED,
    TIM_UNTESTED,
    TIM_STATUSES
};

struct tim_change {
    double means[TIM_SIDES]; /* NAN where the side lacks the row */
    double ratio;            /* these three are NAN where there is no estimate */
    double low;
    double high;
    enum tim_status status;
    double variance; /* of a run's logarithm */
    bool has_own_variance;
    double weight; /* the row's part of the whole, without its children */
};

enum tim_verdict {
    TIM_PASS,
    TIM_REGRESSION,
    TIM_TOO_FEW_RUNS,
    TIM_TOO_NOISY,
    TIM_NOTHING_IN_COMMON
};

struct tim_comparison {
    /* Set by the caller. */
    struct tim_side sides[TIM_SIDES];
    const char *component;
    const regex_t *match; /* may be NULL */
    double threshold;     /* as a fraction */
    double absolute;      /* in the unit of JSON reports; NAN for the default */

    struct timemory_value value;
    char metric[TIM_METRIC_NAME_SIZE];
    const char *scope; /* see tim_metric_size_scope */
    double absolute_raw;
    struct tim_joined joined;
    struct tim_change *changes; /* for each of its rows */
    size_t tallies[TIM_STATUSES];
    size_t tested;
    enum tim_verdict verdict;
    size_t enough_runs; /* for each side, after an inconclusive verdict; 0 if no number would do */
};

/* Returns 0, -ENOMEM, or -ECANCELED after a message. */
int tim_compare(struct tim_comparison *comparison);
/* All but the sides. */
void tim_comparison_free(struct tim_comparison *comparison);

/* comparison_verdict.c: the second half of tim_compare, once the figures are joined. */
int tim_comparison_judge(struct tim_comparison *comparison);

#endif
