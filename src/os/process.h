/* Facts about this process and its threads. */
#ifndef TIM_OS_PROCESS_H
#define TIM_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

#define TIM_HOST_NAME_SIZE 65
#define TIM_BOOT_ID_SIZE 40

/* Safe as part of a file name, and never empty. */
void tim_host_name(char name[TIM_HOST_NAME_SIZE]);
/* Empty if it is not known. */
void tim_boot_id(char id[TIM_BOOT_ID_SIZE]);
/* The arguments joined by spaces, cut to fit. */
void tim_command_line(char *text, size_t size);

/* A detached thread with all signals blocked. Returns 0 or a negative errno value. */
int tim_start_helper_thread(void *(*body)(void *) );
/* For a helper thread: whether all the others have ended. */
bool tim_is_last_thread(void);

/* A descriptor for the host's standard output with nothing buffered before it, or -1. */
int tim_flushed_stdout(void);

#endif
