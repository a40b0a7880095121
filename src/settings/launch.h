/* How this process was started: its command, its launch time and its place in a parallel job. */
#ifndef TIM_SETTINGS_LAUNCH_H
#define TIM_SETTINGS_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

/* Copies the arguments that name the default output folder and fill its placeholders. `argv` may
 * be NULL or hold NULLs. */
void tim_launch_set_command(int argc, const char *const *argv);
/* The same with the process's own command line. */
void tim_launch_read_command(void);
/* What was set, ended by NULL; empty if nothing was. */
const char *const *tim_launch_arguments(void);

/* Nanoseconds since 1970 at the first call, which the library makes when it is loaded. Forked
 * children inherit it. */
int64_t tim_launch_time(void);

/* The launcher's rank and number of tasks, or -1 and 1 outside a launch of several tasks. */
int tim_launch_rank(void);
int tim_launch_size(void);

/* Whether the process's own environment gives it a rank. Needs no settings, and is cheap. */
bool tim_launch_has_launcher(void);
/* What MPI itself says, which then counts instead. */
void tim_launch_set_place(int rank, int size);

#define TIM_LAUNCH_NAME_SIZE 128
/* The launcher's name for the launch, or "". Returns whether that is a step of Slurm. */
bool tim_launch_name(char name[TIM_LAUNCH_NAME_SIZE]);
/* Of that name; 0 without one. */
uint64_t tim_launch_hash(void);

/* A name for this launch that is safe as a folder name, and the same in all its processes: the
 * Slurm job step of a launch of several tasks, else TIMEMORY_RUN_ID, else the launcher's, else one
 * made from the launch time and pid that forked children inherit. */
const char *tim_launch_run_id(void);
/* Whether the id came from outside, so that processes that we did not fork may share it. */
int tim_launch_run_is_shared(void);

#endif
