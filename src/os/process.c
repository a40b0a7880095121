#include "os/process.h"
#include "os/cpu.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "os/compiler.h"
#include "os/dying.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/libc.h"
#include "os/own_calls.h"
#include "os/syscall.h"

#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

#define ROOM_FOR_DESCRIPTORS 4
#define LINKS_OF_EMPTY_FOLDER 2
#define MOST_HELPERS 16

/* glibc's support for C++ thread_local objects. */
extern int add_thread_destructor(void (*function)(void *), void *argument,
                                 void *library) __asm__("__cxa_thread_atexit_impl")
    __attribute__((weak));

void tim_host_name(char name[TIM_HOST_NAME_SIZE])
{
    struct utsname system;
    snprintf(name, TIM_HOST_NAME_SIZE, "%s",
             uname(&system) == 0 && system.nodename[0] ? system.nodename : "host");
    for (char *at = name; *at; at++)
        if (*at == '/' || *at <= ' ' || (*at == '.' && at == name))
            *at = '_';
}

void tim_boot_id(char id[TIM_BOOT_ID_SIZE])
{
    tim_file_read_text("/proc/sys/kernel/random/boot_id", id, TIM_BOOT_ID_SIZE);
    id[strcspn(id, "\n")] = '\0';
}

ssize_t tim_arguments_read_at(char *bytes, size_t size, size_t offset)
{
    int fd = tim_file_open("/proc/self/cmdline", O_RDONLY);
    if (fd < 0)
        return fd;
    ssize_t got = tim_file_read_at(fd, bytes, size, offset);
    tim_file_close(fd);
    return got;
}

uint64_t tim_address_space_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static int create_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    if (tim_fork_bypassed_libc() || tim_is_dying())
        return -EDEADLK;
    int saved_errno = errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    tim_hooks_suppressed++;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    TIM_QUIET_FLOATS; /* the thread inherits that */
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    tim_hooks_suppressed--;
    errno = saved_errno;
    return -error;
}

/* Each is a fork epoch and then a thread id. Those of another epoch are vacant. */
static uint64_t helpers[MOST_HELPERS];

static bool is_of_this_process(uint64_t helper)
{
    return helper >> 32 == tim_fork_epoch();
}

/* With 0, all of them. */
static nlink_t count_helpers(pid_t id)
{
    nlink_t count = 0;
    for (size_t i = 0; i < MOST_HELPERS; i++) {
        uint64_t helper = TIM_LOAD(helpers[i]);
        count += is_of_this_process(helper) && (!id || (pid_t) helper == id);
    }
    return count;
}

bool tim_is_helper_thread(pid_t id)
{
    return count_helpers(id) > 0;
}

static void *help(void *body)
{
    uint64_t own = (uint64_t) tim_fork_epoch() << 32 | (uint32_t) syscall(SYS_gettid);
    size_t at = 0;
    for (; at < MOST_HELPERS; at++) {
        uint64_t seen = TIM_LOAD(helpers[at]);
        if (!is_of_this_process(seen) && TIM_REPLACE(helpers[at], &seen, own))
            break;
    }
    void *result = ((void *(*) (void *) ) body)(NULL);
    if (at < MOST_HELPERS)
        TIM_STORE(helpers[at], 0);
    return result;
}

int tim_start_helper_thread(void *(*body)(void *) )
{
    pthread_t thread;
    int result = create_thread(&thread, help, (void *) body);
    if (result == 0)
        pthread_detach(thread);
    return result;
}

bool tim_drop_shared_descriptors(void)
{
    if (TIM_SYSCALL(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        return true;
    /* Before Linux 5.9 the table is copied whole, and a copy of a pipe's end would keep it open. */
    char status[2048];
    if (TIM_SYSCALL(unshare, CLONE_FILES) < 0)
        return false;
    for (int fd = 0; fd < ROOM_FOR_DESCRIPTORS; fd++)
        tim_file_close(fd);
    tim_file_read_text("/proc/thread-self/status", status, sizeof status);
    const char *size = strstr(status, "\nFDSize:");
    for (long fd = size ? strtol(size + strlen("\nFDSize:"), NULL, 10) : FD_SETSIZE; fd-- > 0;)
        tim_file_close((int) fd);
    return true;
}

struct call {
    int (*job)(void *);
    void *argument;
    int first_closed;
    int result;
};

static void *call_apart(void *argument)
{
    struct call *call = argument;
    /* Before Linux 5.9 the table is copied whole, and making some room in it has to do. */
    if (TIM_SYSCALL(close_range, call->first_closed, ~0U, CLOSE_RANGE_UNSHARE) < 0 &&
        TIM_SYSCALL(unshare, CLONE_FILES) == 0)
        for (int i = 0; i < ROOM_FOR_DESCRIPTORS; i++)
            tim_file_close(call->first_closed + i);
    call->result = call->job(call->argument);
    return NULL;
}

int tim_call_with_own_descriptors(int (*job)(void *), void *argument, int last_needed)
{
    struct call call = { job, argument, TIM_MAX(last_needed, STDERR_FILENO) + 1, 0 };
    pthread_t thread;
    if (create_thread(&thread, call_apart, &call) < 0)
        return job(argument);
    pthread_join(thread, NULL);
    return call.result;
}

int tim_is_last_thread(void)
{
    /* No file is opened, since the host may have no descriptor to spare. The folder has a link for
     * each thread. An ended main thread stays among them, but loses its working directory. */
    struct stat tasks = { 0 };
    int result = (int) TIM_SYSCALL(newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0);
    if (result < 0)
        return result;
    char first_byte;
    return tasks.st_nlink <= LINKS_OF_EMPTY_FOLDER + 1 + count_helpers(0) &&
           TIM_SYSCALL(readlinkat, AT_FDCWD, "/proc/self/cwd", &first_byte, (size_t) 1) == -ENOENT;
}

void tim_call_at_thread_end(void (*function)(void *))
{
    static char in_this_library;

    if (add_thread_destructor)
        add_thread_destructor(function, NULL, &in_this_library);
}

/* Unlike atexit, this need not name an object, whose own destructor would run the handler. */
extern int add_exit_handler(void (*function)(void *), void *argument,
                            void *library) __asm__("__cxa_atexit");

/* The destructors are all run by one exit handler, and exit then looks for new ones. musl's does
 * not: it would take the handler and never run it. */
bool tim_call_after_destructors(void (*function)(void *))
{
    return TIM_HAS_GLIBC && add_exit_handler(function, NULL, NULL) == 0;
}

bool tim_is_set_id(void)
{
    return getauxval(AT_SECURE) != 0;
}

bool tim_is_main_thread(void)
{
    return syscall(SYS_gettid) == getpid();
}

static bool has_lost_its_reader(int fd)
{
    struct pollfd stream = { .fd = fd };
    struct timespec no_wait = { 0 };
    return TIM_SYSCALL(ppoll, &stream, 1, &no_wait, NULL, 0) > 0;
}

int tim_flushed_stdout(bool exiting)
{
    /* Flushing into a broken pipe would end the host sooner than its own flush does. */
    int fd = fileno_unlocked(stdout);
    if (fd < 0 || has_lost_its_reader(fd))
        return -1;
    /* A forked child's buffer repeats its parent's, and is often meant to be dropped by _exit.
     * Another thread may hold the stream for ever. */
    if ((exiting || !tim_fork_is_child()) && !tim_is_dying() && ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    return fd;
}
