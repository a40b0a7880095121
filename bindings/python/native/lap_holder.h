/* Which Python code holds a lap that is about to begin.
 *
 * A generator or coroutine is known by its entry in the thread's chain of handled exceptions. The
 * chain lists exactly those that are running, innermost first, and ends in the thread's own entry.
 */
#ifndef TIM_PYTHON_LAP_HOLDER_H
#define TIM_PYTHON_LAP_HOLDER_H

#include "native.h"

struct tim_holder {
    const _PyErr_StackItem *runner; /* the generator or coroutine that it is, or runs in */
    PyCodeObject *suspendable;      /* its code, borrowed; NULL for a plain function */
    bool is_in_task;                /* an event loop runs, and it is no generator */
};

/* `was_in_task` saves asking for the event loop, which before Python 3.12 is a system call. */
struct tim_holder tim_holder_find(bool was_in_task);

#endif
