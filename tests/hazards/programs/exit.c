/* Ways for a program to end, and markers at the edges of its life. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>

#include "scenario.h"

static sem_t ready;

static pthread_t start(void *(*body)(void *) )
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static void open_two(void)
{
    puts("the program's output");
    timemory_push_region("outer");
    laps("done", 3);
    (void) timemory_get_begin_record("inner");
}

static void main_returns(void)
{
    open_two();
}

static void main_exits(void)
{
    open_two();
    exit(7);
}

static void finalizes_twice(void)
{
    open_two();
    timemory_finalize_library();
    timemory_finalize_library();
}

static void finalizes_paused(void)
{
    open_two();
    timemory_pause();
    laps("unseen", 2);
    timemory_finalize_library();
}

static void exits_paused(void)
{
    open_two();
    timemory_pause();
    timemory_push_region("unseen");
}

static void *mark_late(void *unused)
{
    laps("late", 2);
    return unused;
}

static void marks_after_finalizing(void)
{
    open_two();
    timemory_finalize_library();
    timemory_resume();
    timemory_init_library(0, NULL);
    timemory_pop_region("outer");
    laps("done", 2);
    CHECK(timemory_get_begin_record("late") == UINT64_MAX);
    timemory_push_trace("late");
    timemory_push_components("cpu_clock");
    TIMEMORY_REGION("late");
    pthread_join(start(mark_late), NULL);
}

static void paused_with_nothing_open(void)
{
    laps("done", 3);
    timemory_pause();
    timemory_finalize_library();
}

static void *exit_inside(void *unused)
{
    (void) unused;
    open_two();
    exit(7);
}

static void worker_exits(void)
{
    timemory_push_region("main");
    pthread_join(start(exit_inside), NULL);
}

static void *outlive(void *main_thread)
{
    CHECK(pthread_join(*(pthread_t *) main_thread, NULL) == 0);
    laps("last", 2);
    return NULL;
}

static void main_thread_ends_first(void)
{
    static pthread_t self, other;
    open_two();
    self = pthread_self();
    CHECK(pthread_create(&other, NULL, outlive, &self) == 0);
    pthread_exit(NULL);
}

static void *finalize(void *barrier)
{
    laps("work", 5);
    pthread_barrier_wait(barrier);
    timemory_finalize_library();
    return NULL;
}

static void all_finalize_at_once(void)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 5);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, finalize, &barrier) == 0);
        pthread_detach(thread);
    }
    pthread_barrier_wait(&barrier);
}

static void *record_forever(void *unused)
{
    timemory_push_region("forever");
    laps("sure", 100);
    sem_post(&ready);
    for (unsigned i = 0;; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%u", i % 500);
        timemory_push_region("busy");
        laps(name, 2);
        timemory_pop_region("busy");
    }
    return unused;
}

static void *start_threads_forever(void *unused)
{
    for (;;)
        pthread_join(start(mark_late), NULL);
    return unused;
}

static void detached_threads_record_on(void)
{
    laps("done", 3);
    sem_init(&ready, 0, 0);
    pthread_detach(start(start_threads_forever));
    for (int i = 0; i < 2; i++) {
        pthread_detach(start(record_forever));
        sem_wait(&ready);
    }
    puts("the program's output");
}

static void exit_handler(void)
{
    laps("handler", 1);
}

static bool marks_in_destructor;

__attribute__((destructor)) static void destructor(void)
{
    if (marks_in_destructor)
        laps("destructor", 1);
}

static void exit_handlers(void)
{
    marks_in_destructor = true;
    atexit(exit_handler);
    timemory_init_library(0, NULL);
    atexit(exit_handler);
}

static void first_marker_in_exit_handler(void)
{
    atexit(exit_handler);
}

static void finalizes_in_exit_handler(void)
{
    atexit(exit_handler);
    atexit(timemory_finalize_library);
    atexit(exit_handler);
}

/* This runs before every constructor, those of shared libraries too. */
static void before_constructors(int argc, char **argv, char **environment)
{
    (void) environment;
    if (argc > 1 && strcmp(argv[1], "marks_before_our_constructor") == 0) {
        laps("early", 2);
        timemory_push_region("spanning");
    }
}

__attribute__((used, section(".preinit_array"))) static void (*const early)(int, char **, char **) =
    before_constructors;

static void marks_before_our_constructor(void)
{
    timemory_init_library(0, NULL);
    laps("done", 3);
    timemory_pop_region("spanning");
}

static volatile long finished;

static void exit_now(int number)
{
    (void) number;
    printf("%ld\n", finished);
    exit(7);
}

static void exits_in_signal_handler(void)
{
    timemory_push_region("outer");
    laps("work", 1);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = exit_now }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 2000 }, NULL);
    for (finished = 1;; finished++)
        laps("work", 1);
}

SCENARIO_MAIN(SCENARIO(main_returns), SCENARIO(main_exits), SCENARIO(finalizes_twice),
              SCENARIO(finalizes_paused), SCENARIO(exits_paused), SCENARIO(marks_after_finalizing),
              SCENARIO(paused_with_nothing_open), SCENARIO(worker_exits),
              SCENARIO(main_thread_ends_first), SCENARIO(all_finalize_at_once),
              SCENARIO(detached_threads_record_on), SCENARIO(exit_handlers),
              SCENARIO(first_marker_in_exit_handler), SCENARIO(finalizes_in_exit_handler),
              SCENARIO(marks_before_our_constructor), SCENARIO(exits_in_signal_handler))
