/* What import.c needs of import_row.c: from a row's `entry` and `stats` to a node's cells. */
#ifndef TIM_REPORT_IMPORT_ROW_H
#define TIM_REPORT_IMPORT_ROW_H

#include "profile/format.h"
#include "report/document.h"

struct tim_row_reader {
    const struct tim_document *document;
    struct timemory_component component;
    struct timemory_value values[TIMEMORY_MAX_VALUES];
    /* Raw units in one that is shown. 3.3 states the default whatever it shows, so rows tell. */
    double scales[TIMEMORY_MAX_VALUES];
    bool is_known;
    uint32_t cells;
};

/* `header` is the component's object, and `known` may be NULL. */
void tim_row_reader_start(struct tim_row_reader *reader, const struct tim_document *document,
                          const void *header, const char *name,
                          const struct timemory_component *known);
/* Fills zeroed cells. False if a figure is missing. */
bool tim_row_read(struct tim_row_reader *reader, const void *row, struct tim_node_cell *cells);

#endif
