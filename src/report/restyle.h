/* The 3.3 files in the two other styles of the cereal library, made from the compact JSON as it is
 * written, so that they cannot differ in what they hold. */
#ifndef TIM_REPORT_RESTYLE_H
#define TIM_REPORT_RESTYLE_H

#include "base/emit.h"

enum tim_document_style {
    TIM_AS_COMPACT_JSON,
    TIM_AS_INDENTED_JSON,
    TIM_AS_XML,
};

/* `write` gives one JSON object without white space. Errors are left in `out`. */
void tim_restyle(struct tim_emitter *out, enum tim_document_style style,
                 void (*write)(const void *context, struct tim_emitter *json), const void *context);

#endif
