/* What the flat and the tree JSON have in common. */
#ifndef TIM_REPORT_COMPONENT_JSON_H
#define TIM_REPORT_COMPONENT_JSON_H

#include "report/view.h"

#define TIM_JSON_VERSION "\"cereal_class_version\":0,"

enum tim_measurement_option {
    TIM_FIRST_IN_FILE = 1 << 0, /* 3.3 gives the first object of each kind a version */
    TIM_ALWAYS_SUM = 1 << 1,    /* Hatchet has no metric for a component without `stats.sum` */
};

/* Opens the component's object and writes the header, up to the comma before the data's key. */
void tim_json_component_header(const struct tim_view *view, struct tim_emitter *out);

/* What precedes one of a component's values, and what follows all. A single value stands alone. */
void tim_json_begin_value(const struct timemory_component *component, struct tim_emitter *out,
                          uint32_t value);
void tim_json_end_values(const struct timemory_component *component, struct tim_emitter *out);
/* Without a fraction where it has none, as 3.3's integers are written. */
void tim_json_amount(struct tim_emitter *out, double amount);

/* Puts a row's values into view->figures. */
void tim_json_load_row(const struct tim_view *view, uint32_t row);

/* "entry":{...},"stats":{...} for the values in view->figures. */
void tim_json_measurement(const struct tim_view *view, struct tim_emitter *out,
                          const struct tim_row *row, unsigned options);

#endif
