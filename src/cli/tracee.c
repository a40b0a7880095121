#ifdef __x86_64__

#include "cli/tracee.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "cli/processes.h"
#include "os/clock.h"

#define PATIENCE_NS (3 * TIM_NS_PER_SECOND)
#define NAP_NS 20000
#define SEARCHED_WORDS 8192
#define USER_CODE_SEGMENT 0x33

bool tim_tracee_read(const struct tim_tracee *tracee, uintptr_t from, void *to, size_t size)
{
    return pread(tracee->memory, to, size, (off_t) from) == (ssize_t) size;
}

bool tim_tracee_write(const struct tim_tracee *tracee, uintptr_t to, const void *from, size_t size)
{
    return pwrite(tracee->memory, from, size, (off_t) to) == (ssize_t) size;
}

bool tim_tracee_threads(const struct tim_tracee *tracee, tim_thread_ids *threads)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int) tracee->pid);
    DIR *folder = opendir(path);
    bool is_whole = folder != NULL;
    threads->count = 0;
    for (struct dirent *entry; is_whole && (entry = readdir(folder));) {
        pid_t id = (pid_t) strtol(entry->d_name, NULL, 10);
        if (id <= 0 || (id == tracee->pid && tim_process_status(id).state == 'Z'))
            continue;
        pid_t *added = TIM_ARRAY_APPEND(*threads);
        if ((is_whole = added != NULL))
            *added = id;
    }
    if (folder)
        closedir(folder);
    return is_whole;
}

int tim_tracee_wait(pid_t thread)
{
    int status;
    for (int64_t end = tim_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;; tim_clock_sleep(NAP_NS)) {
        pid_t changed = waitpid(thread, &status, WNOHANG | __WALL);
        if (changed != 0)
            return changed > 0 && WIFSTOPPED(status) ? status : -ESRCH;
        if (tim_clock_ns(CLOCK_MONOTONIC) > end)
            return -ETIMEDOUT;
    }
}

/* 0 unless the stop holds up a signal, which must be passed on. */
static long signal_of(int status)
{
    return status >> 16 || WSTOPSIG(status) & 0x80 ? 0 : WSTOPSIG(status);
}

int tim_tracee_interrupt(pid_t thread)
{
    for (int status = 0; status >> 16 != PTRACE_EVENT_STOP;) {
        ptrace(PTRACE_INTERRUPT, thread, 0, 0);
        if (status)
            ptrace(PTRACE_CONT, thread, 0, signal_of(status));
        if ((status = tim_tracee_wait(thread)) < 0)
            return status;
    }
    return 0;
}

/* epoll_wait, sigtimedwait and sockets with a timeout would fail merely for having been stopped. */
static void arrange_restart(pid_t thread, struct user_regs_struct *registers)
{
    long call = (long) registers->orig_rax;
    if (call >= 0 && call != SYS_close && (long) registers->rax == -EINTR) {
        registers->rax = (unsigned long long) TIM_RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, thread, 0, registers);
    }
}

int tim_tracee_hold(pid_t thread, struct user_regs_struct *registers)
{
    if (ptrace(PTRACE_SEIZE, thread, 0, PTRACE_O_TRACESYSGOOD) != 0) {
        int error = errno;
        char state = tim_process_status(thread).state;
        return !state || state == 'Z' || state == 'X' ? -ESRCH : -error;
    }
    int result = tim_tracee_interrupt(thread);
    if (result < 0 || ptrace(PTRACE_GETREGS, thread, 0, registers) != 0)
        return result < 0 ? result : -ESRCH;
    arrange_restart(thread, registers);
    return 0;
}

void tim_tracee_release(pid_t thread)
{
    ptrace(PTRACE_DETACH, thread, 0, 0);
}

void tim_tracee_release_latecomers(void)
{
    int status;
    for (pid_t thread; (thread = waitpid(-1, &status, WNOHANG | __WALL)) > 0;)
        if (WIFSTOPPED(status))
            ptrace(PTRACE_DETACH, thread, 0, signal_of(status));
}

bool tim_tracee_is_blocked(const struct user_regs_struct *registers)
{
    long result = (long) registers->rax;
    return (long) registers->orig_rax >= 0 && result <= TIM_RESTART_ALWAYS &&
           result >= TIM_RESTART_FROM_BLOCK;
}

size_t tim_tracee_interrupted_places(const struct tim_tracee *tracee, uintptr_t stack,
                                     uintptr_t *places, size_t most)
{
    static uintptr_t words[SEARCHED_WORDS];

    /* A frame is the handler's return address and then a context. */
    const size_t registers = 1 + offsetof(ucontext_t, uc_mcontext.gregs) / sizeof *words;
    ssize_t size = pread(tracee->memory, words, sizeof words, (off_t) (stack / 8 * 8 - 8));
    size_t count = 0;
    for (size_t i = 0; (ssize_t) ((i + registers + NGREG) * sizeof *words) <= size && count < most;
         i++)
        if (words[i] == tracee->signal_return &&
            (uint16_t) words[i + registers + REG_CSGSFS] == USER_CODE_SEGMENT)
            places[count++] = words[i + registers + REG_RIP];
    return count;
}

#endif
