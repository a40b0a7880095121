/* Markers, wrapped calls, the heap, samples and forks at once: soak THREADS WAVES ROUNDS.
 * Each wave starts new threads, and each thread forks once in every hundred rounds. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>

#include "scenario.h"

#define MOST_THREADS 256
#define ROUNDS_PER_FORK 100

static long rounds;
static pthread_barrier_t all_began;

static void step(const char *name, long round)
{
    errno = EDOM;
    timemory_push_region(name);
    laps("tiny", 20);
    CHECK(getppid() > 0);
    char *volatile block = malloc(100 + (size_t) round % 4000);
    uint64_t record = timemory_get_begin_record_types("record", "wall_clock,thread_cpu_clock");
    free(block);
    timemory_end_record(record);
    timemory_pop_region(name);
    CHECK(errno == EDOM);
}

static void fork_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        for (int round = 0; round < 10; round++)
            step("child", round);
        timemory_finalize_library();
        _exit(5);
    }
    /* A sample that interrupted this would change the program. */
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 5);
}

static void *work(void *unused)
{
    timemory_push_region("thread");
    pthread_barrier_wait(&all_began);
    for (long round = 0; round < rounds; round++) {
        step("step", round);
        if (round % ROUNDS_PER_FORK == ROUNDS_PER_FORK / 2)
            fork_child();
    }
    timemory_pop_region("thread");
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    long count = strtol(argv[1], NULL, 10), waves = strtol(argv[2], NULL, 10);
    rounds = strtol(argv[3], NULL, 10);
    CHECK(count <= MOST_THREADS && pthread_barrier_init(&all_began, NULL, (unsigned) count) == 0);
    timemory_push_region("main");
    for (long wave = 0; wave < waves; wave++) {
        pthread_t threads[MOST_THREADS];
        for (long i = 0; i < count; i++)
            CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
        for (long i = 0; i < count; i++)
            CHECK(pthread_join(threads[i], NULL) == 0);
    }
    timemory_pop_region("main");
    return 0;
}
