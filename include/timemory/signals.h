/* Signal detection: when a signal is about to end the process, say where, write the files, and let
 * it end the process. Any thread may call these, but not a signal handler. */
#ifndef TIMEMORY_SIGNALS_H
#define TIMEMORY_SIGNALS_H

#include <stddef.h>
#include <stdint.h>

#include "timemory/linkage.h"

/* A set of signals is these, joined by `|`. */
#define TIMEMORY_SIGNAL(number) (UINT64_C(1) << ((number) -1))

struct timemory_signals_options {
    size_t size;      /* sizeof(struct timemory_signals_options) */
    uint64_t signals; /* 0: the default set, as the environment and the settings change it */
};

/* Runs inside the signal handler, before the files are written. */
typedef void (*timemory_exit_action)(int number);

TIMEMORY_BEGIN_DECLARATIONS

/* `options` may be NULL. If detection is on already, this only gives the calling thread a stack for
 * the handler. Returns 0, -EPERM if TIMEMORY_ALLOW_SIGNAL_HANDLER is off, or after a warning
 * -EINVAL, -E2BIG (options of a later release) or -ENOMEM. */
TIMEMORY_FUNCTION(int, timemory_signals_enable, (const struct timemory_signals_options *options),
                  return 0)
/* The earlier handlers come back. Finalization does this too. */
TIMEMORY_FUNCTION(void, timemory_signals_disable, (void), return )
/* NULL: none. Returns the one that it replaces. */
TIMEMORY_FUNCTION(timemory_exit_action, timemory_signals_set_action, (timemory_exit_action action),
                  return NULL)

TIMEMORY_END_DECLARATIONS

#endif
