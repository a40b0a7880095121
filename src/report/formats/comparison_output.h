/* The forms of `timemory diff`. */
#ifndef TIM_REPORT_FORMATS_COMPARISON_OUTPUT_H
#define TIM_REPORT_FORMATS_COMPARISON_OUTPUT_H

#include "report/formats/comparison.h"
#include "report/formats/readable.h"
#include "report/formats/terminal.h"

/* In any markup. Unless `shows_all`, a large tree keeps only the rows with something to say. */
void tim_text_comparison(const struct tim_terminal *terminal, struct tim_comparison *comparison,
                         bool shows_all);
void tim_json_comparison(struct tim_emitter *out, const struct tim_comparison *comparison);

/* comparison_flame.c. Both return 0 or -ENOMEM. */
int tim_svg_comparison(struct tim_emitter *out, const struct tim_comparison *comparison);
/* With two figures on each line, for flamegraph.pl. */
int tim_folded_comparison(struct tim_emitter *out, const struct tim_comparison *comparison);

/* One word; empty for a row that is unchanged. */
const char *tim_status_word(const struct tim_comparison *comparison, enum tim_status status);
/* As in "+12.3%", or a dash. */
struct tim_readable tim_readable_ratio(double ratio);

#endif
