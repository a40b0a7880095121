/* Messages for the user: one line each on stderr, starting with "timemory: ", written with one
 * system call. Control bytes in the message become '?'. Formats must not use %f or its relatives,
 * which follow the host's locale. Any thread; errno is kept. */
#ifndef TIM_BASE_LOG_H
#define TIM_BASE_LOG_H

#include "os/compiler.h"

/* A notice that the user asked for. */
void tim_inform(const char *format, ...) TIM_PRINTF(1);

/* The same without our name. */
void tim_print_line(const char *format, ...) TIM_PRINTF(1);

/* A problem. The same text is printed once per process, and a flood of different ones is cut off.
 * Under `timemory run` it goes to the summary instead, once for all processes. */
void tim_warn(const char *format, ...) TIM_PRINTF(1);

#endif
