/* What `timemory run` is tested on: the ways in which a process with markers can end. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <timemory/library.h>

static void laps(const char *label, int count)
{
    for (int i = 0; i < count; i++) {
        timemory_push_region(label);
        timemory_pop_region(label);
    }
}

static void exit_at_once(int number)
{
    _exit(number);
}

static void fail_to_exec(void)
{
    if (execl("/nonexistent", "x", (char *) NULL) != -1 || errno != ENOENT)
        abort();
}

static void start_by_vfork(const char *path)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execl(path, path, "second", (char *) NULL);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static int count_threads(void)
{
    int count = 0;
    DIR *listing = opendir("/proc/self/task");
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    if (listing)
        closedir(listing);
    return count;
}

/* Prints when the early laps were over, and the number of threads. */
static void warm_up(void)
{
    struct timespec now;
    timemory_push_region("outer");
    laps("step", 5);
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%lld.%09ld %d\n", (long long) now.tv_sec, now.tv_nsec, count_threads());
    usleep(500000);
    laps("step", 1000);
    timemory_pop_region("outer");
    laps("step", 1);
}

/* Names each signal as it arrives, until the last real-time one. */
static void name_signals(void)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGRTMIN, SIGRTMIN + 1 };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&awaited, numbers[i]);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    dprintf(STDOUT_FILENO, "%d\n", (int) getpid());
    for (int number; (number = sigwaitinfo(&awaited, NULL)) != SIGRTMIN + 1;)
        if (number > 0)
            dprintf(STDOUT_FILENO, "%d\n", number);
}

static void take_step(const char *step, char **argv)
{
    if (strcmp(step, "init") == 0) {
        timemory_init_library(1, argv);
    } else if (strcmp(step, "open") == 0) {
        timemory_push_region("open");
    } else if (strcmp(step, "_exit") == 0) {
        _exit(0);
    } else if (strcmp(step, "_Exit") == 0) {
        _Exit(0);
    } else if (strcmp(step, "_exit-in-handler") == 0) {
        signal(SIGUSR1, exit_at_once);
        raise(SIGUSR1);
    } else if (strcmp(step, "execl") == 0) {
        execl(argv[0], argv[0], "second", (char *) NULL);
    } else if (strcmp(step, "execvp") == 0) {
        execvp(argv[0], (char *[]){ argv[0], "second", NULL });
    } else if (strcmp(step, "bad-exec") == 0) {
        fail_to_exec();
    } else if (strcmp(step, "vfork") == 0) {
        start_by_vfork(argv[0]);
        start_by_vfork("/nonexistent");
    } else if (strcmp(step, "fork") == 0) {
        if (fork() > 0)
            exit(wait(NULL) < 0);
    } else if (strcmp(step, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(step, "pause") == 0) {
        dprintf(STDOUT_FILENO, "%d\n", (int) getpid());
        getchar();
    } else if (strcmp(step, "warm-up") == 0) {
        warm_up();
    } else if (strcmp(step, "setsid") == 0) {
        setsid();
    } else if (strcmp(step, "signals") == 0) {
        name_signals();
    } else {
        laps(step, 3);
    }
}

/* Each argument is a step. Any other word is three laps of a region. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        take_step(argv[i], argv);
    return 0;
}
