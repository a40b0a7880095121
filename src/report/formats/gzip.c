#include "report/formats/gzip.h"

#include <errno.h>

#include "base/log.h"
#include "build_options.h"

#if TIM_USE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

#include "os/objects.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

struct compressor {
    struct {
        __typeof__(deflateInit2_) *begin;
        __typeof__(deflate) *step;
        __typeof__(deflateEnd) *end;
    } zlib;
    z_stream stream;
    struct tim_emitter *out;
};

/* A size of 0 ends the stream. */
static int take(void *context, const char *bytes, size_t size)
{
    struct compressor *compressor = context;
    z_stream *stream = &compressor->stream;
    stream->next_in = (const Bytef *) bytes;
    stream->avail_in = (uInt) size;
    do {
        stream->next_out = (Bytef *) tim_emit_room(compressor->out, TIM_EMIT_ROOM);
        stream->avail_out = TIM_EMIT_ROOM;
        compressor->zlib.step(stream, size ? Z_NO_FLUSH : Z_FINISH);
        compressor->out->at = (char *) stream->next_out;
    } while (stream->avail_out == 0);
    return compressor->out->error;
}

int tim_gzip(struct tim_emitter *out, int (*write)(const void *context, struct tim_emitter *plain),
             const void *context)
{
    static const char *const names[] = { "deflateInit2_", "deflate", "deflateEnd" };

    struct compressor compressor = { .out = out };
    const char *problem =
        tim_objects_bind("libz.so.1", names, TIM_COUNT_OF(names), &compressor.zlib);
    if (problem) {
        tim_inform("this format needs the package zlib1g: %s", problem);
        return -ECANCELED;
    }
    if (compressor.zlib.begin(&compressor.stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
                              sizeof(z_stream)) != Z_OK)
        return -ENOMEM;
    struct tim_emitter plain;
    int result = tim_emit_to_filter(&plain, take, &compressor);
    if (result == 0) {
        result = write(context, &plain);
        int closed = tim_emit_close(&plain);
        result = result ? result : closed ? closed : take(&compressor, NULL, 0);
    }
    compressor.zlib.end(&compressor.stream);
    return result;
}

#else

int tim_gzip(struct tim_emitter *out, int (*write)(const void *context, struct tim_emitter *plain),
             const void *context)
{
    (void) out, (void) write, (void) context;
    tim_inform("cannot write this format: " TIM_USE_ZLIB_REASON);
    return -ECANCELED;
}

#endif
