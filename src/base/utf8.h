/* Labels are bytes, and what we write must be valid UTF-8 whatever they hold. */
#ifndef TIM_BASE_UTF8_H
#define TIM_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

#define TIM_UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at the start of `text`, which has `size` > 0 bytes, with its code
 * point in *code. 0 if the first byte starts no valid character. */
size_t tim_utf8_decode(const char *text, size_t size, uint32_t *code);

#endif
