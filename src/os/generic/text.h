/* Texts by libc's functions, which also know about tagged memory. */
#ifndef TIM_OS_GENERIC_TEXT_H
#define TIM_OS_GENERIC_TEXT_H

#include <string.h>

#include "os/compiler.h"

#define tim_cpu_text_length(text) strlen(text)

TIM_INLINE bool tim_cpu_text_equals(const char *text, const char *known, size_t length,
                                    uint32_t mask)
{
    (void) mask;
    return strncmp(text, known, length + 1) == 0;
}

#endif
