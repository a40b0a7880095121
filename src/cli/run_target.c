/* The process of `timemory run --pid`: what it is, and why it cannot be attached to. */
#include "cli/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "os/file.h"

#define MOST_ARGUMENTS 64
#define SCOPE_FILE "/proc/sys/kernel/yama/ptrace_scope"

bool tim_run_take_pid(struct tim_run *run, const char *text)
{
    long number = text[strspn(text, "0123456789")] ? 0 : strtol(text, NULL, 10);
    run->target = number > 0 && number <= INT_MAX ? (pid_t) number : 0;
    if (!run->target)
        tim_inform("'%s' is not a process id", text);
    return run->target;
}

static ssize_t read_fact(pid_t pid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int) pid, name);
    return tim_file_read_text(path, text, size);
}

/* What follows the name in /proc/PID/status; "" if it is not there. */
static const char *field(const char *status, const char *name)
{
    const char *at = strstr(status, name);
    return at ? at + strlen(name) : "";
}

static long number(const char *status, const char *name)
{
    return strtol(field(status, name), NULL, 10);
}

static const char *obstacle_of(pid_t pid)
{
    static char status[16384];

    char space[64];
    snprintf(space, sizeof space, "/proc/%d/ns/pid", (int) pid);
    if (read_fact(pid, "status", status, sizeof status) <= 0)
        return "there is no such process";
    char state = *field(status, "\nState:\t");
    if (number(status, "\nTgid:") != pid)
        return "that is a thread; name its process";
    if (pid == getpid())
        return "that is this command";
    if (number(status, "\nUid:") != (long) geteuid())
        return "it belongs to another user";
    if (number(status, "\nTracerPid:"))
        return "a debugger or another tracer has it";
    if (state == 'T' || state == 'Z')
        return state == 'T' ? "it is stopped; continue it first" : "its main thread has ended";
    if (number(status, "\nSeccomp:") == 1)
        return "seccomp allows it almost no system calls";
    if (strncmp(field(status, "\nx86_Thread_features:\t"), "shstk", strlen("shstk")) == 0)
        return "it runs with a shadow stack";
    if (tim_file_exists(space) && !tim_paths_meet(space, "/proc/self/ns/pid"))
        return "it is in another container; attach from inside that";
    return NULL;
}

bool tim_run_inspect_target(struct tim_run *run)
{
    static char line[4096];
    static char *arguments[MOST_ARGUMENTS + 1];

    const char *obstacle = obstacle_of(run->target);
    ssize_t length = obstacle ? 0 : read_fact(run->target, "cmdline", line, sizeof line);
    if (length <= 0) {
        tim_run_refuse_target(run, obstacle ? obstacle : "it runs no program");
        return false;
    }
    size_t count = 0;
    for (char *at = line; at < line + length && count < MOST_ARGUMENTS; at += strlen(at) + 1)
        arguments[count++] = at;
    run->arguments = arguments;
    run->pid = run->target;
    return true;
}

void tim_run_refuse_target(const struct tim_run *run, const char *reason)
{
    tim_inform("cannot attach to process %d: %s", (int) run->target, reason);
}

const char *tim_run_explain_ptrace(int error)
{
    char scope[8];
    if (error != EPERM && error != EACCES)
        return tim_error_text(-error);
    if (tim_file_read_text(SCOPE_FILE, scope, sizeof scope) > 0 && scope[0] != '0')
        return "the system forbids ptrace, since kernel.yama.ptrace_scope is not 0. An "
               "administrator can change that; or start the program with 'timemory run'";
    return "the system forbids ptrace. The program may have privileges or be marked as not "
           "dumpable, or a container may lack CAP_SYS_PTRACE; start it with 'timemory run' instead";
}
