#include "os/child.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "os/file.h"
#include "os/libc.h"
#include "os/own_calls.h"
#include "os/pages.h"
#include "os/syscall.h"

#define STACK_SIZE ((size_t) 128 << 10)
#define FAILED 255 /* no errno value */

#if TIM_HAS_GLIBC
/* By its usual name, ThreadSanitizer would take it for a fork. */
extern int start_clone(int (*body)(void *), void *stack, int flags, void *argument,
                       ...) __asm__("__clone");
#else
#define start_clone clone
#endif

struct child {
    char *const *arguments;
    char *const *environment;
    struct timespec limit;
    int log;
};

/* The program's parent. It cannot be the host, since exec makes any child end with a SIGCHLD.
 * This shares the memory of the suspended caller, but has its own descriptors and signal actions.
 */
static int supervise(void *argument)
{
    const struct child *child = argument;
    TIM_SYSCALL(dup3, child->log, STDERR_FILENO, 0);
    TIM_SYSCALL(fcntl, STDERR_FILENO, F_SETFD, 0);
    TIM_SYSCALL(close, STDIN_FILENO);
    TIM_SYSCALL(close, STDOUT_FILENO);
    TIM_SYSCALL(close_range, STDERR_FILENO + 1, ~0U, 0);
    TIM_SYSCALL(openat, AT_FDCWD, "/dev/null", O_RDWR);
    TIM_SYSCALL(dup, STDIN_FILENO);
    /* Linux still sends the signal, but adds the program's usage to nobody's. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_flags = SA_NOCLDWAIT | SA_NOCLDSTOP }, NULL);

    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t pid;
    int error = posix_spawnp(&pid, child->arguments[0], NULL, &attributes, child->arguments,
                             child->environment);
    if (error)
        return error;
    siginfo_t end;
    sigaddset(&signals, SIGCHLD);
    if (TIM_SYSCALL(rt_sigtimedwait, &signals, &end, &child->limit, _NSIG / 8) == SIGCHLD)
        return end.si_status ? FAILED : 0;
    TIM_SYSCALL(kill, pid, SIGKILL);
    /* If it outlived us, it could become the host's child after all. */
    TIM_SYSCALL(rt_sigtimedwait, &signals, &end, &(struct timespec){ .tv_sec = 1 }, _NSIG / 8);
    return ETIME;
}

static int start_and_wait(struct child *child, char *stack)
{
    sigset_t all, before;
    sigfillset(&all);
    tim_hooks_suppressed++;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    /* It names no signal for its end, so only a wait with __WCLONE sees it. */
    int pid = start_clone(supervise, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, child);
    int status = 0;
    int result = pid < 0 ? -errno : (int) TIM_SYSCALL(wait4, pid, &status, __WCLONE, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    tim_hooks_suppressed--;
    if (result < 0)
        return result;
    return !WIFEXITED(status) || WEXITSTATUS(status) == FAILED ? 1 : -WEXITSTATUS(status);
}

static void read_last_line(int fd, char *line, size_t size)
{
    long start = TIM_SYSCALL(lseek, fd, 0, SEEK_END) - (long) size + 1;
    ssize_t length = tim_file_read_at(fd, line, size - 1, (size_t) TIM_MAX(start, 0));
    length -= length > 0 && line[length - 1] == '\n';
    line[TIM_MAX(length, 0)] = '\0';
    const char *newline = strrchr(line, '\n');
    if (newline)
        memmove(line, newline + 1, strlen(newline));
}

int tim_child_run(char *const *arguments, char *const *environment, int seconds, char *last_line,
                  size_t size)
{
    *last_line = '\0';
    /* Unlike a pipe, this never fills up, and nobody has to close it. */
    int log = (int) TIM_SYSCALL(memfd_create, "stderr", MFD_CLOEXEC);
    if (log < 0)
        return log;
    char *stack = tim_pages_allocate(STACK_SIZE);
    struct child child = { arguments, environment, { .tv_sec = seconds }, log };
    int result = stack ? start_and_wait(&child, stack) : -ENOMEM;
    read_last_line(log, last_line, size);
    tim_pages_free(stack, STACK_SIZE);
    tim_file_close(log);
    return result;
}
