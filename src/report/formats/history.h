/* Intervals in the text and JSON forms. Without a timeline, none of these writes anything. */
#ifndef TIM_REPORT_FORMATS_HISTORY_H
#define TIM_REPORT_FORMATS_HISTORY_H

#include "profile/intervals.h"
#include "report/formats/terminal.h"

/* Both write keys, each after a comma. A lack of memory is left in the emitter as its error. */
void tim_json_timeline(struct tim_emitter *out, const struct tim_timeline *timeline);
void tim_json_series(struct tim_emitter *out, const struct tim_tree *tree, uint32_t row,
                     uint32_t value, double unit_size);

/* The heading's line on the span that was selected. */
void tim_text_span(const struct tim_terminal *terminal, const struct tim_timeline *timeline);
/* The mean lap of the main regions over time, for the tree's first value. Returns 0 or -ENOMEM. */
int tim_text_history(const struct tim_terminal *terminal, const struct tim_tree *tree);

#endif
