#include "sample/thread_state.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/syscall.h"

static struct {
    pid_t id;
    sem_t asked;
    sem_t answered;
    pid_t question; /* 0 ends the reader */
    struct tim_thread_state answer;
} reader;

static void wait_on(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* "running", or the call's number and arguments, or -1 outside a call; then the two registers. */
static struct tim_thread_state parse(char *text)
{
    char *last = strrchr(text, ' ');
    if (!last)
        return (struct tim_thread_state){ .kind = *text ? TIM_THREAD_RUNNING : TIM_THREAD_UNKNOWN };
    *last = '\0';
    const char *before = strrchr(text, ' ');
    return (struct tim_thread_state){ .kind = TIM_THREAD_BLOCKED,
                                      .stack = before ? strtoull(before, NULL, 16) : 0,
                                      .instruction =
                                          strtoull(last + 1, NULL, 16) - (*text != '-') };
}

static void *answer_questions(void *unused)
{
    tim_hooks_suppressed++;
    tim_drop_shared_descriptors();
    for (int64_t used_ns = 0; wait_on(&reader.asked), reader.question; sem_post(&reader.answered)) {
        char path[64];
        char text[256] = "";
        snprintf(path, sizeof path, "/proc/self/task/%d/syscall", (int) reader.question);
        int fd = (int) TIM_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0) {
            TIM_SYSCALL(read, fd, text, sizeof text - 1);
            tim_file_close(fd);
        }
        reader.answer = parse(text);
        reader.answer.reader_cpu_ns = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns;
        used_ns += reader.answer.reader_cpu_ns;
    }
    reader.id = (pid_t) TIM_SYSCALL(gettid, 0);
    sem_post(&reader.answered);
    return unused;
}

int tim_thread_states_open(void)
{
    sem_init(&reader.asked, 0, 0);
    sem_init(&reader.answered, 0, 0);
    return tim_start_helper_thread(answer_questions);
}

struct tim_thread_state tim_thread_state_of(pid_t thread)
{
    reader.question = thread;
    sem_post(&reader.asked);
    wait_on(&reader.answered);
    return reader.answer;
}

/* The reader has no descriptors, so it must not be the last thread, which runs the exit handlers.
 * It is not joined, since an exit just before that would be a leak to the host's ThreadSanitizer.
 */
void tim_thread_states_close(void)
{
    tim_thread_state_of(0);
    while (TIM_SYSCALL(tgkill, getpid(), reader.id, 0) == 0)
        tim_clock_sleep(TIM_NS_PER_SECOND / 1000);
}
