/* How a value is shown in the 3.3 files, from the unit and precision settings. */
#ifndef TIM_SETTINGS_UNITS_H
#define TIM_SETTINGS_UNITS_H

#include <stdbool.h>

#include "settings/describe.h"
#include <timemory/component.h>

/* The choices of TIMING_UNITS and MEMORY_UNITS. */
extern const struct tim_choice tim_time_units[];
extern const struct tim_choice tim_memory_units[];

struct tim_display {
    double unit_size; /* divide a raw amount by this */
    char unit[32];    /* empty for none */
    int decimals;
    int width; /* the least width of a number's column; 0 for none */
    bool scientific;
};

/* With the settings applied. */
void tim_display_of(const struct timemory_value *value, struct tim_display *display);
/* As if nothing were set: sec, MB, % and MB/sec. */
void tim_default_display_of(const struct timemory_value *value, struct tim_display *display);

#endif
