/* The one list of metrics behind timem's report and its JSON. */
#ifndef TIM_CLI_TIME_METRICS_H
#define TIM_CLI_TIME_METRICS_H

#include "cli/time.h"
#include "settings/units.h"

struct tim_time_metric {
    const char *name;            /* in the JSON */
    const char *label;           /* in the report; NULL for none */
    struct timemory_value value; /* a ratio is to the elapsed time */
    bool is_pair;                /* its parts are "first" and "second", not "value0" and so on */
};

/* In the order of the report. Rows that follow one with a name are further parts of its object. */
extern const struct tim_time_metric tim_time_metrics[];
extern const struct tim_time_metric *const tim_time_metrics_end;

struct tim_time_shown {
    struct tim_display display;
    double number;
    bool is_count;
    bool is_percentage;
};

struct tim_time_shown tim_time_shown_of(const struct tim_time_metric *metric,
                                        const struct tim_time_sample *sample);
bool tim_time_is_known(const struct tim_time_metric *metric, const struct tim_time_sample *sample);
struct tim_time_shown tim_time_shown_of_event(const struct tim_event_total *event);

#endif
