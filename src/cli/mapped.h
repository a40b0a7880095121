/* Finding the file that a process writes to, where that is not in the output folder. */
#ifndef TIM_CLI_MAPPED_H
#define TIM_CLI_MAPPED_H

#include <limits.h>
#include <sys/types.h>

#include "profile/profile.h"

/* The file of which `checkpoint` is a copy, if it is on this node. `process` was read from the
 * checkpoint, and has its fate. */
bool tim_find_original(char path[PATH_MAX], const char *checkpoint,
                       const struct tim_process *process);

/* A profile that the process has mapped for writing. Returns 0, -ENOENT if it has none, or another
 * negative errno value if we may not look. */
int tim_find_mapped(char path[PATH_MAX], pid_t pid);

#endif
