/* Starts a thread in another process, which loads the library there. */
#ifndef TIM_CLI_INJECT_H
#define TIM_CLI_INJECT_H

#include "base/attachment.h"
#include "cli/tracee.h"

/* Fills in the tracee's `signal_return`, and where its copy of `attachment` is. Returns NULL, or
 * why it failed; `error` is then an errno value of ptrace, or 0. */
const char *tim_inject(struct tim_tracee *tracee, const struct tim_attachment *attachment,
                       uintptr_t *place, int *error);

#endif
