/* Copying text that was just written, which is cheaper than formatting it again. */
#ifndef TIM_REPORT_REPEAT_H
#define TIM_REPORT_REPEAT_H

#include "base/emit.h"

struct tim_emit_mark {
    const char *at;
    uint64_t flushed;
};

TIM_INLINE struct tim_emit_mark tim_emit_mark(const struct tim_emitter *out)
{
    return (struct tim_emit_mark){ out->at, out->flushed };
}

/* Writes `separator`, and then again what was written since `mark`. Returns false, having written
 * only the separator, if that text has left the buffer or does not fit in it twice. */
TIM_INLINE bool tim_emit_again(struct tim_emitter *out, struct tim_emit_mark mark,
                               const char *separator)
{
    size_t size = (size_t) (out->at - mark.at);
    tim_emit_text(out, separator);
    if (out->flushed != mark.flushed || size > (size_t) (out->end - out->at))
        return false;
    out->at = mempcpy(out->at, mark.at, size);
    return true;
}

#endif
