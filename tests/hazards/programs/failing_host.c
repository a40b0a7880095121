/* Known work through every kind of marker. Its threads take turns, so each run makes the same
 * calls in the same order. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "scenario.h"

#define ROWS 400 /* more than the profile's first segment holds */

static volatile int sink;

__attribute__((noinline)) void patched(void)
{
    for (int i = 0; i < 10; i++)
        sink += i;
}

static void *work(void *name)
{
    errno = EDOM;
    timemory_push_region(name);
    laps("often", 50);
    for (int i = 0; i < 3; i++) {
        sink = (int) getppid();
        patched();
    }
    timemory_pop_region(name);
    CHECK(errno == EDOM);
    return NULL;
}

static void use_components(void)
{
    timemory_push_components("wall_clock,peak_rss");
    laps("several", 5);
    timemory_pop_components();
    for (int i = 0; i < 4; i++)
        timemory_end_record(timemory_get_begin_record_types("record", "peak_rss"));
}

static void use_heap_and_file(void)
{
    timemory_push_region("system");
    char *volatile block = malloc(1000);
    int fd = open("/dev/null", O_WRONLY);
    CHECK(block && write(fd, "12345", 5) == 5 && close(fd) == 0);
    free(block);
    timemory_pop_region("system");
}

static void use_fork(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        laps("child", 6);
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    /* Nothing stays buffered for the child to print again, and --io gets no row for the pipe. */
    CHECK(syscall(SYS_write, STDOUT_FILENO, "first line\n", 11L) == 11);
    timemory_init_library(argc, argv);
    timemory_push_region("main");
    work("own");
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, "worker") == 0 && pthread_join(thread, NULL) == 0);
    use_components();
    use_heap_and_file();
    for (int i = 0; argc > 1 && strcmp(argv[1], "rows") == 0 && i < ROWS; i++) {
        char name[16];
        snprintf(name, sizeof name, "row%d", i);
        laps(name, 1);
    }
    use_fork();
    timemory_pop_region("main");
    timemory_finalize_library();
    puts("last line");
    return 7;
}
