/* The wire format of Protocol Buffers, as far as pprof and Perfetto need it. */
#ifndef TIM_REPORT_PROTOBUF_H
#define TIM_REPORT_PROTOBUF_H

#include "base/arena.h"
#include "base/emit.h"

/* A message under construction. All zero is empty. */
struct tim_message {
    TIM_ARRAY(char) bytes;
    bool lacks_memory;
};

/* Without a field's number: an item of a packed list. */
void tim_message_varint(struct tim_message *message, uint64_t number);
void tim_message_whole(struct tim_message *message, uint32_t field, uint64_t number);
void tim_message_real(struct tim_message *message, uint32_t field, double number);
/* Made plain, as in report/plain_text.h. */
void tim_message_text(struct tim_message *message, uint32_t field, const char *text);

/* Around a nested message or a packed list. The first gives what the second takes. */
size_t tim_message_open(struct tim_message *message, uint32_t field);
void tim_message_close(struct tim_message *message, size_t start);

/* Writes the fields so far, and forgets them. A lack of memory becomes the emitter's error. */
void tim_message_flush(struct tim_message *message, struct tim_emitter *out);

#endif
