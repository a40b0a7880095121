/* Users' text for Markdown and HTML, in which it must stay text. */
#ifndef TIM_REPORT_FORMATS_MARKUP_H
#define TIM_REPORT_FORMATS_MARKUP_H

#include "base/emit.h"

/* Control characters become '?', as in report/plain_text.h. For XML and HTML, that has
 * tim_emit_xml_text. */
void tim_emit_markdown(struct tim_emitter *out, const char *text);

#endif
