/* See os/system.h. */
#ifndef TIM_OS_WINDOWS_SYSTEM_H
#define TIM_OS_WINDOWS_SYSTEM_H

#include <string.h>

#define TIM_IS_PATH_SEPARATOR(byte) ((byte) == '/' || (byte) == '\\')
#define TIM_SUITS_FILE_NAME(byte) (!strchr("/\\:*?\"<>|", byte))
/* A colon follows a drive's letter. */
#define TIM_PATH_LIST_SEPARATORS ",;"
/* The performance counter steps every 100 ns. */
#define TIM_CYCLES_PER_CLOCK_STEP 600

#define TIM_ONLY_ON_LINUX "it needs Linux"
#define TIM_SYSTEM_LACKS_COMPONENT(name) tim_windows_lacks_component(name)

const char *tim_windows_lacks_component(const char *name);

#endif
