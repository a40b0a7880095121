/* functions.json: each label with the hashes that its rows have in the components' files. */
#ifndef TIM_REPORT_FUNCTIONS_H
#define TIM_REPORT_FUNCTIONS_H

#include "base/map.h"
#include "report/view.h"

/* All zero is empty. */
struct tim_functions {
    /* By the number in the note of a profile's label, which is the order of first use. */
    struct tim_function *by_label;
    size_t label_limit;
    struct tim_map further_hashes; /* the ones that are in some label's `further` */
    struct tim_labels repaired;    /* labels that are not ASCII, as valid UTF-8 */
    TIM_ARRAY(char) text;          /* where the next of those is put together */
    bool incomplete;               /* memory ran out */
};

/* Keeps its entries in the view's arena. */
void tim_functions_collect(struct tim_functions *functions, const struct tim_view *view);
void tim_write_functions(const struct tim_functions *functions, struct tim_emitter *out);
void tim_functions_free(struct tim_functions *functions);

#endif
