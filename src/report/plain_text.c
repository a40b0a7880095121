#include "report/plain_text.h"

#include <string.h>

#include "base/utf8.h"
#include "os/compiler.h"

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte < '\x7f';
}

static bool disturbs_a_line(uint32_t code)
{
    return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe ||
           code == 0xffff; /* which XML forbids */
}

size_t tim_plain_length(const char *text, size_t size, size_t most)
{
    size_t count = 0;
    for (size_t at = 0; at < size && count < most; count++) {
        uint32_t code;
        size_t length =
            is_printable_ascii(text[at]) ? 1 : tim_utf8_decode(text + at, size - at, &code);
        at += TIM_MAX(length, 1);
    }
    return count;
}

char *tim_plain_copy(char *out, const char *text, size_t size, size_t most)
{
    for (size_t at = 0; at < size && most > 0; most--) {
        if (TIM_LIKELY(is_printable_ascii(text[at]))) {
            *out++ = text[at++];
            continue;
        }
        uint32_t code;
        size_t length = tim_utf8_decode(text + at, size - at, &code);
        if (length == 0)
            out = mempcpy(out, TIM_UTF8_REPLACEMENT, strlen(TIM_UTF8_REPLACEMENT));
        else if (disturbs_a_line(code))
            *out++ = '?';
        else
            out = mempcpy(out, text + at, length);
        at += TIM_MAX(length, 1);
    }
    return out;
}

void tim_emit_plain(struct tim_emitter *out, const char *text, size_t size)
{
    while (size > 0) {
        size_t part = TIM_MIN(size, TIM_EMIT_ROOM / TIM_PLAIN_CHARACTER_SIZE);
        for (int back = 1;
             part < size && back < TIM_PLAIN_CHARACTER_SIZE && (text[part] & 0xc0) == 0x80; back++)
            part--; /* to the start of a character */
        out->at = tim_plain_copy(tim_emit_room(out, TIM_EMIT_ROOM), text, part, part);
        text += part;
        size -= part;
    }
}

void tim_emit_xml_text(struct tim_emitter *out, const char *text, size_t size)
{
    static const char special[] = "<>&\"";
    static const char entities[][8] = { "&lt;", "&gt;", "&amp;", "&quot;" };

    const char *start = text;
    for (const char *at = text; at < text + size; at++) {
        bool may_be_special = *at <= '&' || (*at | 2) == '>';
        const char *found = may_be_special ? memchr(special, *at, TIM_COUNT_OF(entities)) : NULL;
        if (found) {
            tim_emit_plain(out, start, (size_t) (at - start));
            tim_emit_text(out, entities[found - special]);
            start = at + 1;
        }
    }
    tim_emit_plain(out, start, (size_t) (text + size - start));
}
