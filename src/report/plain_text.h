/* Users' text for a table or a terminal. An invalid byte becomes U+FFFD, and a character that
 * moves the cursor or reorders a line becomes '?'. Each of them counts as one character. */
#ifndef TIM_REPORT_PLAIN_TEXT_H
#define TIM_REPORT_PLAIN_TEXT_H

#include "base/emit.h"

/* The most bytes that one character takes. */
#define TIM_PLAIN_CHARACTER_SIZE 4

/* How many characters the text has, counting no further than `most`. */
size_t tim_plain_length(const char *text, size_t size, size_t most);

/* Copies up to `most` characters and returns the end of the copy. */
char *tim_plain_copy(char *out, const char *text, size_t size, size_t most);

void tim_emit_plain(struct tim_emitter *out, const char *text, size_t size);
/* The same for an element or an attribute of XML or HTML. */
void tim_emit_xml_text(struct tim_emitter *out, const char *text, size_t size);

#endif
