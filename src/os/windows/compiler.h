/* See os/compiler.h. */
#ifndef TIM_OS_WINDOWS_COMPILER_H
#define TIM_OS_WINDOWS_COMPILER_H

#include <stdio.h>

#define TIM_PRINTF(format_at) \
    __attribute__((format(__MINGW_PRINTF_FORMAT, format_at, (format_at) + 1)))
#define TIM_HIDDEN
/* The linker's weak symbols are unreliable here, and all of ours are defined. */
#define TIM_WEAK
#pragma GCC diagnostic ignored "-Waddress"

/* See thread_local.c. */
__asm__(".set __emutls_get_address, tim_windows_thread_local");

#endif
