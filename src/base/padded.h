/* Texts as Fortran has them: a size, no terminator, and perhaps blanks at the end. */
#ifndef TIM_BASE_PADDED_H
#define TIM_BASE_PADDED_H

#include "base/label.h"

/* Zero if all eight bytes are blanks or NULs, which differ in one bit. */
TIM_INLINE uint64_t tim_padded_content(const char *bytes)
{
    return tim_hash_load(bytes, 8) & UINT64_C(0xdfdfdfdfdfdfdfdf);
}

TIM_INLINE size_t tim_padded_length(const char *text, size_t size)
{
    if (size == 0 || TIM_LIKELY(text[size - 1] & ~' '))
        return size;
    while (size >= 32 &&
           !(tim_padded_content(text + size - 32) | tim_padded_content(text + size - 24) |
             tim_padded_content(text + size - 16) | tim_padded_content(text + size - 8)))
        size -= 32;
    for (; size >= 8; size -= 8) {
        uint64_t word = tim_padded_content(text + size - 8);
        if (word)
            return size - (unsigned) (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                                          ? __builtin_clzll(word)
                                          : __builtin_ctzll(word)) /
                              8;
    }
    while (size > 0 && !(text[size - 1] & ~' '))
        size--;
    return size;
}

TIM_INLINE uint64_t tim_padded_difference(const char *text, const char *known, size_t at,
                                          size_t size)
{
    return tim_hash_load(text + at, size) ^ tim_hash_load(known + at, size);
}

/* Reads nothing outside the text, and calls nothing. */
TIM_INLINE bool tim_label_is_span(const struct tim_label *label, const char *text, size_t length)
{
    const char *known = label->text;
    if (TIM_UNLIKELY(label->length != length))
        return false;
    if (length >= 8) {
        for (size_t at = 0; at < length - 8; at += 8)
            if (TIM_UNLIKELY(tim_padded_difference(text, known, at, 8)))
                return false;
        return !tim_padded_difference(text, known, length - 8, 8);
    }
    if (length >= 4)
        return !(tim_padded_difference(text, known, 0, 4) |
                 tim_padded_difference(text, known, length - 4, 4));
    return length == 0 || (text[0] == known[0] && text[length / 2] == known[length / 2] &&
                           text[length - 1] == known[length - 1]);
}

#endif
