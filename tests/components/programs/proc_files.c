/* What a program may do to the files in /proc that the library keeps open. */
#include <errno.h>
#include <limits.h>
#include <signal.h>

#include "work.h"

#define MOST_DESCRIPTORS 256

/* Adds 16 MiB of resident memory and writes 2 MiB. */
static void work(void)
{
    touch(map(16 * MIB), 16 * MIB);
    write_mebibytes("/dev/null", 2);
}

static void measure(const char *region, void (*function)(void))
{
    timemory_push_region(region);
    function();
    timemory_pop_region(region);
}

/* The highest descriptor of some process's statm; `count` gets how many there are. */
static int find_statm(int *count)
{
    int found = -1;
    *count = 0;
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        char link[32];
        char target[PATH_MAX] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, "/statm")) {
            found = fd;
            ++*count;
        }
    }
    return found;
}

static int the_kept_statm(void)
{
    int count;
    int fd = find_statm(&count);
    CHECK(count == 1 && fcntl(fd, F_GETFD) == FD_CLOEXEC);
    return fd;
}

static void close_all(void)
{
    for (int fd = 3; fd < MOST_DESCRIPTORS; fd++)
        close(fd);
}

static void closed(void)
{
    timemory_push_region("work");
    close_all();
    work();
    errno = EDOM;
    timemory_pop_region("work");
    CHECK(errno == EDOM);
}

/* The argument names the file that takes the number. */
static void reused(void)
{
    timemory_push_region("work");
    int number = the_kept_statm();
    int fd = open(scenario_arguments[0], O_RDONLY);
    CHECK(dup2(fd, number) == number && close(fd) == 0);
    work();
    timemory_pop_region("work");
    char digit;
    CHECK(fcntl(number, F_GETFD) == 0 && lseek(number, 0, SEEK_CUR) == 0);
    CHECK(read(number, &digit, 1) == 1 && digit >= '1' && digit <= '9');
    /* The library must have opened its own again, and not settled for this one. */
    int count;
    CHECK(close(number) == 0 && find_statm(&count) >= 0);
}

static void forked(void)
{
    laps("parent", 1);
    pid_t child = fork();
    if (child == 0) {
        laps("first", 1);
        measure("work", work);
        the_kept_statm();
        exit(0);
    }
    wait_for(child);
}

static void *outlive_main(void *unused)
{
    for (char state = 0; state != 'Z'; nap_ms(1)) {
        FILE *file = fopen("/proc/self/stat", "r");
        CHECK(file && fscanf(file, "%*d %*s %c", &state) == 1);
        fclose(file);
    }
    laps("first", 1);
    measure("work", work);
    exit(0);
    return unused;
}

static void main_thread_ends(void)
{
    laps("main", 1);
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static pid_t target;

static void let_target_run(void)
{
    CHECK(kill(target, SIGCONT) == 0 && waitpid(target, NULL, WUNTRACED) == target);
}

static void start_target(void)
{
    target = fork();
    if (target == 0) {
        raise(SIGSTOP);
        work();
        raise(SIGSTOP);
        _exit(0);
    }
    CHECK(waitpid(target, NULL, WUNTRACED) == target);
}

static void watch(pid_t pid)
{
    char number[16];
    snprintf(number, sizeof number, "%d", (int) pid);
    timemory_set_environ("TIMEMORY_TARGET_PID", number, 1, 1);
}

static void other_process(void)
{
    start_target();
    laps("first", 1);
    watch(target);
    measure("work", let_target_run);
    the_kept_statm();
    measure("gone", let_target_run);
    watch(0);
    measure("own", work);
}

SCENARIO_MAIN(SCENARIO(closed), SCENARIO(reused), SCENARIO(forked), SCENARIO(main_thread_ends),
              SCENARIO(other_process))
