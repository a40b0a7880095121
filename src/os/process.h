/* Facts about this process and its threads. */
#ifndef TIM_OS_PROCESS_H
#define TIM_OS_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define TIM_HOST_NAME_SIZE 65
#define TIM_BOOT_ID_SIZE 40

/* Safe as part of a file name, and never empty. */
void tim_host_name(char name[TIM_HOST_NAME_SIZE]);
/* Empty if it is not known. */
void tim_boot_id(char id[TIM_BOOT_ID_SIZE]);
/* The arguments joined by spaces, cut to fit. */
void tim_command_line(char *text, size_t size);

/* The arguments, each with its terminator, from `offset` on. Returns how many bytes, which are
 * fewer than `size` only at the end, or a negative errno value. */
ssize_t tim_arguments_read_at(char *bytes, size_t size, size_t offset);
/* In bytes; UINT64_MAX if there is none. */
uint64_t tim_address_space_limit(void);

/* A detached thread with all signals blocked. Returns 0 or a negative errno value. */
int tim_start_helper_thread(void *(*body)(void *) );
bool tim_is_helper_thread(pid_t id);
/* Gives this thread an empty table of descriptors. It must then not be the last to end, since that
 * one runs the exit handlers. False if the system does not allow it. */
bool tim_drop_shared_descriptors(void);
/* Runs `job` on a thread that has its own table of descriptors, where the system allows that, with
 * the standard streams and those up to `last_needed` in it. So the job finds free numbers, and
 * neither it nor the host can get or close the other's. Waits, and returns the job's result. Not
 * under tim_lock, and with cancellation off. */
int tim_call_with_own_descriptors(int (*job)(void *), void *argument, int last_needed);
/* For a helper thread: 1 if all of the host's have ended, else 0, or a negative errno value. */
int tim_is_last_thread(void);
bool tim_is_main_thread(void);
/* Whether the program has privileges that its user lacks, as a set-uid one does. */
bool tim_is_set_id(void);
/* Has `function` called when this thread calls exit, or ends without being the main one. Uses
 * malloc. Does nothing with a libc that cannot. */
void tim_call_at_thread_end(void (*function)(void *));
/* From a destructor that exit runs: has `function` called after those of all other objects. */
bool tim_call_after_destructors(void (*function)(void *));

/* A descriptor for the host's standard output with nothing buffered before it, or -1. */
int tim_flushed_stdout(bool exiting);

#endif
