/* What the flat and the tree JSON have in common. */
#ifndef TIM_REPORT_COMPONENT_JSON_H
#define TIM_REPORT_COMPONENT_JSON_H

#include "report/view.h"

enum tim_measurement_option {
    TIM_FIRST_IN_FILE = 1 << 0, /* 3.3 gives the first object of each kind a version */
    TIM_ALWAYS_SUM = 1 << 1,    /* Hatchet has no metric for a component without `stats.sum` */
};

/* Opens the component's object and writes the header, up to the comma before the data's key. */
void tim_json_component_header(const struct tim_view *view, struct tim_emitter *out);

/* Puts a row's values into view->figures. */
void tim_json_load_row(const struct tim_view *view, uint32_t row);

/* "entry":{...},"stats":{...} for the values in view->figures. */
void tim_json_measurement(const struct tim_view *view, struct tim_emitter *out,
                          const struct tim_row *row, unsigned options);

#endif
