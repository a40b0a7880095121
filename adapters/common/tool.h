/* Another tool, to which regions are forwarded. Such tools shut down among the exit handlers,
 * before timemory does, and do not expect a fork. So every call lies between tim_tool_enter and
 * _leave. */
#ifndef TIM_COMMON_TOOL_H
#define TIM_COMMON_TOOL_H

#include <unistd.h>

#include "common/adapter.h"

enum tim_order {
    TIM_NESTED,     /* ranges end on their own thread, the latest first */
    TIM_PER_THREAD, /* on their own thread, in any order */
    TIM_ANYWHERE,
};

struct tim_tool {
    const char *name;
    enum tim_order order;
    /* Each may be NULL. */
    bool (*is_ready)(void);    /* before each call */
    void (*thread_init)(void); /* before a thread's first */
    void (*at_exit)(void);     /* after the last, and before the tool's own end */

    uint32_t epoch; /* of the process that first used it; its forked children do not */
    bool is_closed;
    unsigned callers;
};

/* False if the tool must not be called now; then there is no tim_tool_leave. */
bool tim_tool_enter(struct tim_tool *tool);
void tim_tool_leave(struct tim_tool *tool);
/* Whether this thread is between those two: a tool may call timemory in turn. */
bool tim_tool_is_entered(void);

static inline bool tim_is_first_thread(void)
{
    return gettid() == getpid();
}

#endif
