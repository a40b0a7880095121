#include "base/json.h"

#include <math.h>

#include "base/number.h"
#include "base/utf8.h"

static bool is_plain(char byte)
{
    return byte >= ' ' && byte < '\x7f' && byte != '"' && byte != '\\';
}

/* Returns how many bytes of `text` it used. */
static size_t emit_special(struct tim_emitter *out, const char *text, size_t size)
{
    static const char hex[] = "0123456789abcdef";

    uint32_t code;
    size_t length = tim_utf8_decode(text, size, &code);
    if (length == 0) {
        tim_emit_text(out, TIM_UTF8_REPLACEMENT);
        return 1;
    }
    if (code == '"' || code == '\\')
        tim_emit_bytes(out, (char[]){ '\\', text[0] }, 2);
    else if (code < 0xa0) /* control characters, which a terminal would obey */
        tim_emit_bytes(out, (char[]){ '\\', 'u', '0', '0', hex[code >> 4], hex[code & 15] }, 6);
    else
        tim_emit_bytes(out, text, length);
    return length;
}

void tim_json_escaped(struct tim_emitter *out, const char *text, size_t length)
{
    const char *end = text + length;
    while (text < end) {
        const char *run = text;
        while (text < end && is_plain(*text))
            text++;
        tim_emit_bytes(out, run, (size_t) (text - run));
        if (text < end)
            text += emit_special(out, text, (size_t) (end - text));
    }
}

void tim_json_string(struct tim_emitter *out, const char *text)
{
    tim_emit_char(out, '"');
    tim_json_escaped(out, text, strlen(text));
    tim_emit_char(out, '"');
}

void tim_json_unsigned(struct tim_emitter *out, uint64_t value)
{
    out->at = tim_format_unsigned(tim_emit_room(out, TIM_NUMBER_SIZE), value);
}

void tim_json_signed(struct tim_emitter *out, int64_t value)
{
    out->at = tim_format_signed(tim_emit_room(out, TIM_NUMBER_SIZE), value);
}

void tim_json_whole(struct tim_emitter *out, int64_t bits, bool is_unsigned)
{
    if (is_unsigned)
        tim_json_unsigned(out, (uint64_t) bits);
    else
        tim_json_signed(out, bits);
}

void tim_json_real(struct tim_emitter *out, double value)
{
    if (isfinite(value))
        out->at = tim_format_real(tim_emit_room(out, TIM_NUMBER_SIZE), value);
    else
        tim_emit_text(out, "null");
}

void tim_json_bool(struct tim_emitter *out, bool value)
{
    tim_emit_text(out, value ? "true" : "false");
}
