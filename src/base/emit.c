#include "base/emit.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "os/file.h"
#include "os/pages.h"

#define BUFFER_SIZE ((size_t) 256 << 10)
/* The draft's name sits before the buffer, so that a small file touches few pages. */
#define MEMORY_SIZE (PATH_MAX + BUFFER_SIZE)

int tim_emit_to_descriptor(struct tim_emitter *out, int fd)
{
    char *memory = tim_pages_allocate(MEMORY_SIZE);
    if (!memory)
        return -ENOMEM;
    char *buffer = memory + PATH_MAX;
    *out = (struct tim_emitter){
        .at = buffer, .end = buffer + BUFFER_SIZE, .buffer = buffer, .fd = fd, .draft = memory
    };
    return 0;
}

int tim_emit_to_filter(struct tim_emitter *out, int (*filter)(void *, const char *, size_t),
                       void *context)
{
    int result = tim_emit_to_descriptor(out, -1);
    out->filter = filter;
    out->context = context;
    return result;
}

int tim_emit_to_file(struct tim_emitter *out, const char *path)
{
    int result = tim_emit_to_descriptor(out, -1);
    if (result < 0)
        return result;
    out->path = path;
    out->fd = tim_file_open_draft(path, out->draft);
    if (out->fd < 0)
        tim_pages_free(out->draft, MEMORY_SIZE);
    return TIM_MIN(out->fd, 0);
}

void tim_emit_flush(struct tim_emitter *out)
{
    size_t size = (size_t) (out->at - out->buffer);
    if (!out->error && size > 0)
        out->error = out->filter ? out->filter(out->context, out->buffer, size)
                                 : tim_file_write(out->fd, out->buffer, size);
    out->flushed += size;
    out->at = out->buffer;
}

int tim_emit_close(struct tim_emitter *out)
{
    tim_emit_flush(out);
    if (out->path) {
        int closed = tim_file_close(out->fd); /* NFS reports a full disk only here */
        out->error = out->error ? out->error : closed;
        if (!out->error)
            out->error = tim_file_replace(out->draft, out->path);
        if (out->error)
            tim_file_remove(out->draft);
    }
    tim_pages_free(out->draft, MEMORY_SIZE);
    return out->error;
}

void tim_emit_any_bytes(struct tim_emitter *out, const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = TIM_MIN(size - done, TIM_EMIT_ROOM);
        out->at = mempcpy(tim_emit_room(out, part), (const char *) bytes + done, part);
    }
}

void tim_emit_any_text(struct tim_emitter *out, const char *text)
{
    tim_emit_any_bytes(out, text, strlen(text));
}

void tim_emit_any_char(struct tim_emitter *out, char byte)
{
    *tim_emit_room(out, 1) = byte;
    out->at++;
}

void tim_emit_repeat(struct tim_emitter *out, char byte, size_t times)
{
    for (size_t part; times > 0; times -= part) {
        part = TIM_MIN(times, TIM_EMIT_ROOM);
        memset(tim_emit_room(out, part), byte, part);
        out->at += part;
    }
}

void tim_emit_format(struct tim_emitter *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *at = tim_emit_room(out, TIM_EMIT_ROOM);
    int length = vsnprintf(at, TIM_EMIT_ROOM, format, arguments);
    out->at = at + TIM_MIN(TIM_MAX(length, 0), TIM_EMIT_ROOM - 1);
    va_end(arguments);
}
