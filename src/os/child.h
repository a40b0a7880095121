/* Running another program from inside the host. */
#ifndef TIM_OS_CHILD_H
#define TIM_OS_CHILD_H

#include <stddef.h>

/* Runs arguments[0], found in PATH, without a shell, and waits. It has none of the host's
 * descriptors, and the host gets no SIGCHLD, no child to wait for and no resource usage from it.
 * This thread's signals wait meanwhile. `last_line` gets the end of the program's stderr.
 * Returns 0, 1 if it failed, -ETIME if it was killed after `seconds`, or a negative errno value. */
int tim_child_run(char *const *arguments, char *const *environment, int seconds, char *last_line,
                  size_t size);

#endif
