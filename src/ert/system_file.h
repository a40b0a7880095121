/* The small files of /proc and /sys. */
#ifndef TIM_ERT_SYSTEM_FILE_H
#define TIM_ERT_SYSTEM_FILE_H

#include "os/compiler.h"

struct tim_system_file {
    char text[8192];
};

/* The text of the file whose path is formatted; empty if it cannot be read. */
char *tim_read_system_file(struct tim_system_file *file, const char *format, ...) TIM_PRINTF(2);

#endif
