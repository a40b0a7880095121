/* Where shared code has to know which operating system it runs on. */
#ifndef TIM_OS_SYSTEM_H
#define TIM_OS_SYSTEM_H

#include <stddef.h>

#ifdef _WIN32
#include "os/windows/system.h"
#else
/* Between the parts of a path. A slash is always one. */
#define TIM_IS_PATH_SEPARATOR(byte) ((byte) == '/')
/* Whether a file's name may hold this printable character. */
#define TIM_SUITS_FILE_NAME(byte) ((byte) != '/')
#define TIM_PATH_LIST_SEPARATORS ",;:"
/* At most this many cycles pass between two steps of the monotonic clock, unseen. */
#define TIM_CYCLES_PER_CLOCK_STEP 0
/* Why this system cannot have a component, or NULL. */
#define TIM_SYSTEM_LACKS_COMPONENT(name) ((const char *) NULL)
#endif

#endif
