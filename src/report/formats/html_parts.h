/* What the files of the HTML format share. page/metric.js reads the JSON that they write. */
#ifndef TIM_REPORT_FORMATS_HTML_PARTS_H
#define TIM_REPORT_FORMATS_HTML_PARTS_H

#include "base/emit.h"
#include "profile/tree.h"

/* Only this many rows have a place in the heat map and a history, which bounds their size. */
#define TIM_PAGE_LARGEST_ROWS 250

/* The files of page/, joined by kind. */
extern const char tim_page_body[], tim_page_style[], tim_page_script[];

/* The labels that the page shows, in the order of their first use. All zero is empty. */
struct tim_page_labels {
    TIM_ARRAY(const struct tim_label *) used;
    TIM_ARRAY(uint32_t) numbers; /* by a label's note, counted from 1 */
};

/* One value of one tree. The page numbers rows by their places in pre-order, from the root's 0. */
struct tim_page_metric {
    const struct tim_tree *tree;
    uint32_t value;
    TIM_ARRAY(uint32_t) rows;                /* by place */
    uint32_t largest[TIM_PAGE_LARGEST_ROWS]; /* places, in descending order of size */
    size_t largest_count;
};

/* Writes an object. Returns 0 or -ENOMEM. */
int tim_page_write_metric(struct tim_emitter *out, const struct tim_tree *tree, uint32_t value,
                          struct tim_page_labels *labels);

/* Both write a key after a comma, and return 0 or -ENOMEM. */
int tim_page_write_heat_maps(struct tim_emitter *out, const struct tim_page_metric *metric);
int tim_page_write_histories(struct tim_emitter *out, const struct tim_page_metric *metric);

/* A raw amount to seven digits or more, in its value's own unit if it has one; null for NAN. */
void tim_page_write_amount(struct tim_emitter *out, const struct tim_page_metric *metric,
                           double raw);

#endif
