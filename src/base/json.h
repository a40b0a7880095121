/* JSON values for an emitter. Callers write the punctuation and constant keys as plain text. */
#ifndef TIM_BASE_JSON_H
#define TIM_BASE_JSON_H

#include "base/emit.h"

/* The inside of a string: escaped, with each invalid byte replaced by U+FFFD. */
void tim_json_escaped(struct tim_emitter *out, const char *text, size_t length);
/* A whole string, with its quotes. */
void tim_json_string(struct tim_emitter *out, const char *text);
void tim_json_unsigned(struct tim_emitter *out, uint64_t value);
void tim_json_signed(struct tim_emitter *out, int64_t value);
void tim_json_whole(struct tim_emitter *out, int64_t bits, bool is_unsigned);
/* null if the value is not finite. */
void tim_json_real(struct tim_emitter *out, double value);
void tim_json_bool(struct tim_emitter *out, bool value);

#endif
