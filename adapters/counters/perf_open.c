#include "counters/perf_open.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CGROUP_SWITCHES 11 /* older headers lack it */

int tim_perf_open(const struct perf_event_attr *attr, pid_t pid, int leader)
{
    struct perf_event_attr copy = *attr; /* the kernel may write to it */
    long fd =
        syscall(SYS_perf_event_open, &copy, (long) pid, -1L, (long) leader, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int) fd;
}

void tim_perf_close(int fd)
{
    if (fd >= 0)
        syscall(SYS_close, (long) fd);
}

static int open_in_user_mode(unsigned type, unsigned config)
{
    return tim_perf_open(&(struct perf_event_attr){ .size = PERF_ATTR_SIZE_VER1,
                                                    .type = type,
                                                    .config = config,
                                                    .disabled = 1,
                                                    .exclude_kernel = 1,
                                                    .exclude_hv = 1 },
                         0, -1);
}

int tim_perf_open_dummy(void)
{
    return open_in_user_mode(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
}

/* A child without an exit signal is one that the program's own waits never see. */
static bool is_fatal_in_a_child(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        tim_perf_open_dummy();
        syscall(SYS_exit_group, 0L);
    }
    int status = 0;
    if (child > 0)
        syscall(SYS_wait4, child, &status, (long) __WCLONE, 0L);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return WIFSIGNALED(status);
}

const char *tim_perf_check_filter(void)
{
    static enum {
        UNASKED,
        HARMLESS,
        FATAL
    } verdict;

    if (__atomic_load_n(&verdict, __ATOMIC_RELAXED) == UNASKED)
        __atomic_store_n(&verdict,
                         prctl(PR_GET_SECCOMP) > 0 && is_fatal_in_a_child() ? FATAL : HARMLESS,
                         __ATOMIC_RELAXED);
    return __atomic_load_n(&verdict, __ATOMIC_RELAXED) == FATAL
               ? "a seccomp filter kills a process that calls perf_event_open; allow that call"
               : NULL;
}

const char *tim_perf_explain(int error)
{
    switch (-error) {
    case EACCES:
    case EPERM:
        return "perf_event_open is forbidden; it needs 'sysctl kernel.perf_event_paranoid=2', and "
               "in a container CAP_PERFMON";
    case ENOSYS:
        return "this kernel or emulator has no perf_event_open; count on another machine";
    case EMFILE:
    case ENFILE:
        return "too few descriptors are free; raise 'ulimit -n'";
    case ENOMEM:
        return "there is no memory for it; name fewer events";
    case EBUSY:
        return "another program has taken the counters; end that one";
    default:
        return "this processor does not count it; 'timemory avail -H' lists what it does";
    }
}

const char *tim_perf_unavailable(void)
{
    const char *problem = tim_perf_check_filter();
    if (problem)
        return problem;
    int fd = tim_perf_open_dummy();
    tim_perf_close(fd);
    return fd < 0 ? tim_perf_explain(fd) : NULL;
}

const char *tim_perf_check_hardware(void)
{
    const char *problem = tim_perf_unavailable();
    if (problem)
        return problem;
    int fd = open_in_user_mode(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    tim_perf_close(fd);
    return fd < 0 ? TIM_NO_HARDWARE_COUNTERS : NULL;
}

static int try_to_open(const struct tim_perf_event *event)
{
    struct perf_event_attr attr = event->attr;
    attr.disabled = 1;
    int fd = tim_perf_open(&attr, 0, -1);
    tim_perf_close(fd);
    return fd < 0 ? fd : 0;
}

static bool happens_only_in_kernel(const struct tim_perf_event *event)
{
    return tim_perf_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           tim_perf_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           tim_perf_is_software(event, CGROUP_SWITCHES) || event->attr.type == PERF_TYPE_TRACEPOINT;
}

const char *tim_perf_probe(struct tim_perf_event *event)
{
    const char *problem = tim_perf_unavailable();
    if (problem)
        return problem;
    if (event->attr.exclude_kernel && happens_only_in_kernel(event))
        return "it happens only in the kernel, and would read 0; leave out the modifier";
    if (tim_perf_is_time(event) && event->attr.exclude_user)
        return "the clocks run in both modes whatever is asked; leave out the modifier";
    int error = try_to_open(event);
    if ((error == -EACCES || error == -EPERM) && !event->attr.exclude_kernel) {
        if (event->has_modes || happens_only_in_kernel(event))
            return TIM_KERNEL_EVENT_FORBIDDEN;
        event->attr.exclude_kernel = event->attr.exclude_hv = 1;
        error = try_to_open(event);
        if (error == -EINVAL && event->attr.type >= PERF_TYPE_MAX) /* it knows no modes */
            return TIM_KERNEL_EVENT_FORBIDDEN;
        size_t length = strlen(event->name);
        /* The clocks run in both modes regardless. */
        if (!error && !tim_perf_is_time(event) && length + sizeof ":u" <= sizeof event->name)
            memcpy(event->name + length, ":u", sizeof ":u");
    }
    if (error == -ENOENT && (problem = tim_perf_check_hardware()))
        return problem;
    return error ? tim_perf_explain(error) : NULL;
}
