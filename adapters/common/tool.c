#include "common/tool.h"

#include <stdlib.h>
#include <time.h>

#include "common/libc.h"
#include "common/range.h"

#define MOST_TOOLS 16
#define LONGEST_WAIT_MS 2000

/* NOLINTBEGIN(bugprone-reserved-identifier) */
/* How C++ destroys thread-local objects: the latest first, and in exit() before any handler. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier) */

static __thread struct {
    struct tim_tool *used[MOST_TOOLS];
    unsigned depth;
    bool has_ended;
} thread;

static void close_tool(void *argument)
{
    struct tim_tool *tool = argument;
    if (tool->epoch != tim_recorder()->fork_epoch() ||
        __atomic_exchange_n(&tool->is_closed, true, __ATOMIC_SEQ_CST) || thread.depth > 0)
        return;
    for (int ms = 0; ms < LONGEST_WAIT_MS && __atomic_load_n(&tool->callers, __ATOMIC_SEQ_CST);
         ms++)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    timemory_gotcha_suppress(true);
    if (tool->at_exit)
        tool->at_exit();
    timemory_gotcha_suppress(false);
}

static void end_thread(void *unused)
{
    (void) unused;
    tim_ranges_end_thread();
    thread.has_ended = true;
    for (int i = 0; i < MOST_TOOLS && thread.used[i] && tim_is_first_thread(); i++)
        close_tool(thread.used[i]);
}

static void meet_thread(struct tim_tool *tool)
{
    for (int i = 0; i < MOST_TOOLS && thread.used[i] != tool; i++) {
        if (!thread.used[i]) {
            thread.used[i] = tool;
            if (tool->thread_init)
                tool->thread_init();
            __cxa_thread_atexit_impl(end_thread, NULL, &__dso_handle);
            return;
        }
    }
}

bool tim_tool_enter(struct tim_tool *tool)
{
    const struct timemory_unstable *recorder = tim_recorder();
    uint32_t epoch = recorder->fork_epoch();
    uint32_t owner = __atomic_load_n(&tool->epoch, __ATOMIC_RELAXED);
    if ((owner && owner != epoch) || thread.has_ended || thread.depth > 0 ||
        recorder->is_ending_abruptly())
        return false;
    thread.depth++;
    timemory_gotcha_suppress(true);
    __atomic_add_fetch(&tool->callers, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&tool->is_closed, __ATOMIC_SEQ_CST) ||
        (tool->is_ready && !tool->is_ready())) {
        tim_tool_leave(tool);
        return false;
    }
    meet_thread(tool);
    if (!owner && !__atomic_exchange_n(&tool->epoch, epoch, __ATOMIC_RELAXED))
        tim_add_exit_handler(close_tool, tool, tool); /* another thread may call exit() */
    return true;
}

void tim_tool_leave(struct tim_tool *tool)
{
    __atomic_sub_fetch(&tool->callers, 1, __ATOMIC_SEQ_CST);
    timemory_gotcha_suppress(false);
    thread.depth--;
}

bool tim_tool_is_entered(void)
{
    return thread.depth > 0;
}
