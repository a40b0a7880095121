/* Buffered output that uses neither stdio nor malloc. The first error sticks, later output is
 * dropped, and closing reports it, so callers write without checking. */
#ifndef TIM_BASE_EMIT_H
#define TIM_BASE_EMIT_H

#include <limits.h>
#include <string.h>

#include "os/compiler.h"

/* The most that tim_emit_room can be asked for. */
#define TIM_EMIT_ROOM 4096

struct tim_emitter {
    char *at;
    char *end;
    char *buffer;
    int fd;
    int error;
    uint64_t flushed; /* bytes that have left the buffer */
    const char *path; /* NULL when writing to the caller's descriptor */
    char *draft;
    int (*filter)(void *context, const char *bytes, size_t size); /* in place of `fd` */
    void *context;
};

/* All three return 0 or a negative errno value; after a failure there is nothing to close. */
int tim_emit_to_descriptor(struct tim_emitter *out, int fd);
/* The filter gets no empty piece, and returns 0 or a negative errno value. */
int tim_emit_to_filter(struct tim_emitter *out, int (*filter)(void *, const char *, size_t),
                       void *context);
/* Creates the folders. The file appears whole when closed, in place of any older one, or not at
 * all. `path` must stay valid until then. */
int tim_emit_to_file(struct tim_emitter *out, const char *path);
/* Returns 0 or the first error. */
int tim_emit_close(struct tim_emitter *out);

void tim_emit_flush(struct tim_emitter *out);
/* What the inline functions below call. */
void tim_emit_any_bytes(struct tim_emitter *out, const void *bytes, size_t size);
void tim_emit_any_text(struct tim_emitter *out, const char *text);
void tim_emit_any_char(struct tim_emitter *out, char byte);

void tim_emit_repeat(struct tim_emitter *out, char byte, size_t times);
/* For the command alone, since it follows the locale. Cut at TIM_EMIT_ROOM bytes. */
void tim_emit_format(struct tim_emitter *out, const char *format, ...) TIM_PRINTF(2);

/* Where the next `size` bytes go. Write there, then set out->at past them. */
TIM_INLINE char *tim_emit_room(struct tim_emitter *out, size_t size)
{
    if (TIM_UNLIKELY((size_t) (out->end - out->at) < size))
        tim_emit_flush(out);
    return out->at;
}

TIM_INLINE void tim_emit_bytes(struct tim_emitter *out, const void *bytes, size_t size)
{
    if (!TIM_FOR_SIZE && TIM_LIKELY((size_t) (out->end - out->at) >= size)) {
        memcpy(out->at, bytes, size);
        out->at += size;
    } else {
        tim_emit_any_bytes(out, bytes, size);
    }
}

TIM_INLINE void tim_emit_text(struct tim_emitter *out, const char *text)
{
    if (TIM_FOR_SIZE)
        tim_emit_any_text(out, text);
    else
        tim_emit_bytes(out, text, strlen(text));
}

TIM_INLINE void tim_emit_char(struct tim_emitter *out, char byte)
{
    if (TIM_FOR_SIZE)
        tim_emit_any_char(out, byte);
    else
        tim_emit_bytes(out, &byte, 1);
}

#endif
