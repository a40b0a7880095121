/* Acts out its arguments. The monotonic clock moves only when told to, so with
 * TIMEMORY_CLOCK=monotonic every elapsed time is known exactly.
 *
 *   +label -label   push, pop               123    let that many nanoseconds pass
 *   { ... }         on a new thread         !      write a report into "mid"
 *   vN              push "level" N times    cN     read and write N bytes
 *   L               use the locale          F      go on in a forked child
 *   .               finalize                D      use up all descriptors but one */
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "scenario.h"

static __thread long long now_ns = 1000000000;
static long long spawned_at_ns;
static char **next_word;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int) syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){ now_ns / 1000000000, now_ns % 1000000000 };
    return 0;
}

static void copy_bytes(size_t size)
{
    char *bytes = malloc(size);
    int fd = open("/dev/zero", O_RDWR);
    CHECK(read(fd, bytes, size) == (ssize_t) size && write(fd, bytes, size) == (ssize_t) size);
    close(fd);
    free(bytes);
}

static void leave_one_descriptor(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 32 }) == 0);
    while (dup(STDERR_FILENO) >= 0)
        continue;
    close(31);
}

static void leave_to_child(void)
{
    int status;
    pid_t child = fork();
    if (child != 0) {
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        exit(0);
    }
}

static void *act(void *is_worker)
{
    if (is_worker)
        now_ns = spawned_at_ns;
    while (*next_word) {
        const char *word = *next_word++;
        pthread_t thread;
        struct timemory_report_options options = { sizeof options, "mid" };
        switch (word[0]) {
        case '+':
            timemory_push_region(word + 1);
            break;
        case '-':
            timemory_pop_region(word + 1);
            break;
        case '{':
            spawned_at_ns = now_ns;
            CHECK(pthread_create(&thread, NULL, act, &spawned_at_ns) == 0);
            pthread_join(thread, NULL);
            break;
        case '}':
            return NULL;
        case '!':
            CHECK(timemory_write_report(&options) == 0);
            break;
        case 'v':
            for (long levels = atol(word + 1); levels > 0; levels--)
                timemory_push_region("level");
            break;
        case 'c':
            copy_bytes((size_t) atol(word + 1));
            break;
        case 'L':
            CHECK(setlocale(LC_ALL, ""));
            break;
        case 'F':
            leave_to_child();
            break;
        case '.':
            timemory_finalize_library();
            break;
        case 'D':
            leave_one_descriptor();
            break;
        default:
            now_ns += atoll(word);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    next_word = argv + 1;
    act(NULL);
    return 0;
}
