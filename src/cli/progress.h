#ifndef TIM_CLI_PROGRESS_H
#define TIM_CLI_PROGRESS_H

#include <stddef.h>

/* A bar on stderr, if that is a terminal and the step takes a while. It goes when all is done. */
void tim_show_progress(const char *step, size_t done, size_t total);

#endif
