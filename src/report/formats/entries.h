/* The lines of the JSON and CSV formats: each shown value of each row. */
#ifndef TIM_REPORT_FORMATS_ENTRIES_H
#define TIM_REPORT_FORMATS_ENTRIES_H

#include "report/formats/format.h"
#include "report/formats/path.h"
#include "settings/units.h"

struct tim_entry {
    const struct tim_tree *tree;
    const struct tim_path *path;
    uint32_t row;
    uint32_t value;
    const char *value_name; /* NULL if the component's name is enough */
    const struct tim_display *display;
    bool has_ranks;
    bool is_first; /* of the report */
};

/* Returns 0 or a negative errno value. */
int tim_write_entries(const struct tim_report *report, struct tim_emitter *out,
                      void (*write)(struct tim_emitter *out, const struct tim_entry *entry));

#endif
