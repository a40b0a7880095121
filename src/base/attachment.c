#include "base/attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

#include "os/clock.h"
#include "os/fork.h"
#include "os/syscall.h"

#define PAUSE_NS 200000
/* The command may be stopped, and the thread that asks may be the program's. */
#define PATIENCE_NS (10 * TIM_NS_PER_SECOND)

struct tim_attachment *tim_attachment;

static bool is_asking;

/* A command that nobody has waited for yet can still be signalled, but has no executable. */
bool tim_attachment_has_command(void)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/exe", (int) tim_attachment->command);
    return TIM_SYSCALL(kill, tim_attachment->command, 0) != -ESRCH &&
           TIM_SYSCALL(readlinkat, AT_FDCWD, path, path, (size_t) 1) != -ENOENT;
}

static bool begin_request(void)
{
    return tim_attachment && !tim_fork_is_child() && !TIM_EXCHANGE(is_asking, true);
}

static bool ask(enum tim_request request)
{
    static uint8_t number;

    number = number % UINT8_MAX + 1;
    tim_attachment->request = request;
    tim_attachment->asker = (int32_t) TIM_SYSCALL(gettid, 0);
    TIM_PUBLISH(tim_attachment->asked, number);
    int64_t end = tim_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (TIM_ACQUIRE(tim_attachment->answered) != number) {
        if (tim_clock_ns(CLOCK_MONOTONIC) > end || !tim_attachment_has_command())
            return false;
        TIM_SYSCALL(nanosleep, &(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
    }
    return true;
}

static void end_request(void)
{
    TIM_PUBLISH(tim_attachment->asked, 0);
    TIM_PUBLISH(is_asking, false);
}

bool tim_attachment_stop_threads(void (*work)(const uintptr_t *, size_t, void *), void *argument)
{
    if (!begin_request())
        return false;
    /* A handler of the program's could wait for one of the stopped threads. */
    uint64_t all = UINT64_MAX, before;
    TIM_SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    bool are_stopped = ask(TIM_REQUEST_STOP) && tim_attachment->place_count >= 0;
    if (are_stopped)
        work(tim_attachment->places, (size_t) tim_attachment->place_count, argument);
    end_request();
    TIM_SYSCALL(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    return are_stopped;
}

bool tim_attachment_print(const char *text, size_t size)
{
    if (begin_request()) {
        tim_attachment->text = (uintptr_t) text;
        tim_attachment->text_size = size;
        ask(TIM_REQUEST_PRINT);
        end_request();
    }
    return tim_attachment != NULL;
}
