#ifndef TIM_BASE_HASH_H
#define TIM_BASE_HASH_H

#include <string.h>

#include "os/compiler.h"

/* Every bit of the result depends on every bit of both words. */
TIM_INLINE uint64_t tim_hash_pair(uint64_t first, uint64_t second)
{
    unsigned __int128 product = (unsigned __int128) (first ^ UINT64_C(0x9e3779b97f4a7c15)) *
                                (second ^ UINT64_C(0xd1b54a32d192ed03));
    return (uint64_t) product ^ (uint64_t) (product >> 64);
}

TIM_INLINE uint64_t tim_hash_address(const void *address)
{
    return (uintptr_t) address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

TIM_INLINE uint64_t tim_hash_load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* A word at a time, and reads nothing outside the text. The hashes in the 3.3 files come from this
 * and are promised to be the same in every run, so it takes no seed. */
TIM_INLINE uint64_t tim_hash_text_inline(const char *text, size_t length)
{
    uint64_t state = length * UINT64_C(0xff51afd7ed558ccd);
    const char *end = text + length;
    if (TIM_LIKELY(length >= 8)) {
        for (; end - text > 16; text += 16)
            state = tim_hash_pair(tim_hash_load(text, 8), tim_hash_load(text + 8, 8) ^ state);
        const char *first = end - text >= 8 ? text : end - 8;
        return tim_hash_pair(tim_hash_load(first, 8), tim_hash_load(end - 8, 8) ^ state);
    }
    if (length >= 4)
        return tim_hash_pair(tim_hash_load(text, 4) << 32 | tim_hash_load(end - 4, 4), state);
    if (length == 0)
        return tim_hash_pair(0, state);
    return tim_hash_pair(tim_hash_load(text, 1) << 16 | tim_hash_load(text + length / 2, 1) << 8 |
                             tim_hash_load(end - 1, 1),
                         state);
}

uint64_t tim_hash_any_text(const char *text, size_t length);

TIM_INLINE uint64_t tim_hash_text(const char *text, size_t length)
{
    return TIM_FOR_SIZE ? tim_hash_any_text(text, length) : tim_hash_text_inline(text, length);
}

#endif
