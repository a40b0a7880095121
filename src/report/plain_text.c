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
    return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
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
