/* For task systems and fibers: work that one thread hands to another is filed under the region that
 * caused it. */
#ifndef TIMEMORY_CONTEXT_H
#define TIMEMORY_CONTEXT_H

#include <stdint.h>

#include "timemory/linkage.h"

/* A place in the call tree. It is a plain value that any thread may use, any number of times, also
 * after that region has ended. All zero is the top of the tree. */
struct timemory_context {
    uint64_t opaque[2];
};

TIMEMORY_BEGIN_DECLARATIONS

/* The calling thread's innermost open region. */
TIMEMORY_FUNCTION(void, timemory_context_capture, (struct timemory_context * context), return )
/* Until the matching leave, what the calling thread begins goes under that region. Pairs nest. A
 * context from before a fork changes nothing in the child. */
TIMEMORY_FUNCTION(void, timemory_context_enter, (const struct timemory_context *context), return )
/* Regions that are still open keep running, and this thread can end them later. Ending one
 * inside a context that was captured in it moves that context's work up to its parent. */
TIMEMORY_FUNCTION(void, timemory_context_leave, (void), return )

TIMEMORY_END_DECLARATIONS

#endif
