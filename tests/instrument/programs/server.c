/* A program to attach to. It says "ready", and then obeys its input: a digit makes that many calls
 * of `request`, and the end ends it. Other threads keep checking that nothing disturbs them. */
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "scenario.h"

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif

static volatile long sink;
static int events;

FUNCTION void request(void)
{
    sink = getppid();
}

FUNCTION double spin(double value)
{
    for (int i = 0; i < 1000; i++)
        value = value * 0.5 + 1;
    return value;
}

static void *compute(void *unused)
{
    for (;;)
        CHECK(spin(2) == 2);
    return unused;
}

static void *allocate(void *unused)
{
    for (size_t size = 1;; size = size * 31 % 100003) {
        void *volatile block = malloc(size);
        free(block);
        CHECK(spin(2) == 2);
    }
    return unused;
}

static void *sleep_long(void *unused)
{
    nanosleep(&(struct timespec){ .tv_sec = 1000 }, NULL);
    CHECK(!"the sleep was cut short");
    return unused;
}

static void *wait_for_events(void *unused)
{
    epoll_wait(events, &(struct epoll_event){ 0 }, 1, -1);
    CHECK(!"the wait was cut short");
    return unused;
}

static void *come_and_go(void *unused)
{
    for (pthread_t id;; pthread_join(id, NULL))
        CHECK(pthread_create(&id, NULL, (void *(*) (void *) )(void *) getpid, NULL) == 0);
    return unused;
}

static void announce(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    puts("ready");
    fflush(stdout);
}

static void serve(void)
{
    announce();
    for (char order; poll(&(struct pollfd){ 0, POLLIN, 0 }, 1, 1000000) == 1;) {
        if (read(0, &order, 1) != 1)
            exit(7);
        for (int i = '0'; i < order && order <= '9'; i++)
            request();
        if (order == 'f' && fork() == 0) {
            request();
            exit(0);
        }
        CHECK(order != 'f' || wait(NULL) > 0);
        printf("%02x\n", *(volatile unsigned char *) request);
        fflush(stdout);
    }
    CHECK(!"the poll was cut short");
}

static void crowd(void)
{
    void *(*const bodies[])(void *) = { compute, allocate, sleep_long, wait_for_events,
                                        come_and_go };
    events = epoll_create1(0);
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        CHECK(pthread_create(&(pthread_t){ 0 }, NULL, bodies[i], NULL) == 0);
    serve();
}

static void busy(void)
{
    announce();
    allocate(NULL);
}

static void secret(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    serve();
}

SCENARIO_MAIN(SCENARIO(serve), SCENARIO(crowd), SCENARIO(busy), SCENARIO(secret))
