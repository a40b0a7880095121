/* Speed-up and efficiency of each region, over runs of different sizes. */
#ifndef TIM_REPORT_FORMATS_SCALING_H
#define TIM_REPORT_FORMATS_SCALING_H

#include "report/formats/format.h"
#include "report/formats/joined.h"
#include "report/formats/metric.h"
#include "report/formats/terminal.h"

/* The runs of one size, which are neighbouring columns. */
struct tim_scaling_size {
    double workers;
    size_t first_column;
    size_t runs;
    char title[48];
};

struct tim_scaling {
    const struct tim_report *report; /* on any of the runs */
    struct tim_joined joined;
    TIM_ARRAY(struct tim_scaling_size) sizes; /* ascending; at least two */
    bool is_sized_by_label;
    const struct timemory_value *value;
    char metric[TIM_METRIC_NAME_SIZE];
    const char *scope; /* see tim_metric_size_scope */
};

/* Of the first value that `report` shows. Returns 0, -ENOMEM, or -ECANCELED after a message. Free
 * it either way. */
int tim_scaling_find(struct tim_scaling *scaling, const struct tim_report *report,
                     const struct tim_profile *const *profiles, size_t count);
void tim_scaling_free(struct tim_scaling *scaling);

/* NAN for what is unknown. */
struct tim_scaling_point {
    double total; /* the median of the runs */
    double speed_up;
    double efficiency;
};

struct tim_scaling_point tim_scaling_at(const struct tim_scaling *scaling, uint32_t row,
                                        size_t size);

/* scaling_output.c */
int tim_text_scaling(const struct tim_scaling *scaling, struct tim_terminal terminal);
int tim_json_scaling(const struct tim_scaling *scaling, struct tim_emitter *out);

#endif
