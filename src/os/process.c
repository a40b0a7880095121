#include "os/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "os/compiler.h"
#include "os/file.h"
#include "os/fork.h"

#define FIELDS_FROM_STATE_TO_THREADS 17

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

void tim_command_line(char *text, size_t size)
{
    ssize_t length = tim_file_read_text("/proc/self/cmdline", text, size);
    for (ssize_t i = 0; i + 1 < length; i++)
        text[i] = text[i] ? text[i] : ' ';
}

int tim_start_helper_thread(void *(*body)(void *) )
{
    int saved_errno = errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error == 0)
        pthread_detach(thread);
    errno = saved_errno;
    return -error;
}

bool tim_is_last_thread(void)
{
    /* An ended main thread stays in the count as a zombie. The state follows the program's name,
     * which may hold any character. */
    char status[512];
    tim_file_read_text("/proc/self/stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    if (!field || strncmp(field, ") Z ", 4) != 0)
        return false;
    field += 2;
    for (int i = 0; field && i < FIELDS_FROM_STATE_TO_THREADS; i++)
        field = strchr(field + 1, ' ');
    return field && strncmp(field, " 2 ", 3) == 0;
}

int tim_flushed_stdout(void)
{
    /* A forked child's buffer repeats its parent's, and is often meant to be dropped by _exit.
     * Another thread may hold the stream for ever. */
    if (!tim_fork_is_child() && ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    return fileno_unlocked(stdout);
}
