/* Plays its arguments:
 *   +NAME, -NAME   begin and end a region
 *   >NAME, <       start and end a lightweight bundle, on any thread; `i` and `I` mark its
 * iterations thread [ ... ] and fork [ ... ] play steps there, and wait for the end others see
 * `act` */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include "scenario.h"
#include "threading.h"

static struct timemory_bundle bundle;
static void *volatile blocks[8];

static inline __attribute__((always_inline)) void spin(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

__attribute__((noinline)) static void hot_function(void)
{
    spin();
}

__attribute__((noinline)) static void other_function(void)
{
    spin();
    blocks[7] = NULL;
}

__attribute__((noinline)) static void allocate(void)
{
    for (int i = 0; i < 3; i++)
        blocks[i] = malloc(100000);
}

static void ignore(int number)
{
    (void) number;
}

static void *race(void *unused)
{
    laps("race", 50);
    return unused;
}

static void run_race(void)
{
    on_threads(4, race);
}

static void act(const char *step)
{
    static struct timemory_bundle_type type;
    struct timemory_argument seven = timemory_integer(7);
    if (*step == '+') {
        timemory_push_region(step + 1);
    } else if (*step == '-') {
        timemory_pop_region(step + 1);
    } else if (*step == '>') {
        type = (struct timemory_bundle_type) TIMEMORY_BUNDLE_TYPE_WITH(
            getenv("TIMEMORY_COMPONENTS"), NULL, TIMEMORY_LIGHTWEIGHT);
        timemory_bundle_init(&bundle, &type, step + 1);
        timemory_bundle_start(&bundle);
    } else if (*step == '<') {
        timemory_bundle_destroy(&bundle);
    } else if (*step == 'i') {
        timemory_bundle_apply(&bundle, TIMEMORY_MARK_BEGIN, &seven, step[1] == '7');
    } else if (*step == 'I') {
        timemory_bundle_apply(&bundle, TIMEMORY_MARK_END, NULL, 0);
    } else if (strcmp(step, "hot") == 0) {
        hot_function();
    } else if (strcmp(step, "other") == 0) {
        other_function();
    } else if (strcmp(step, "allocate") == 0) {
        allocate();
    } else if (strcmp(step, "race") == 0) {
        run_race();
    } else if (strcmp(step, "take_sigprof") == 0) {
        signal(SIGPROF, ignore);
    } else if (strcmp(step, "exec") == 0) {
        execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done", NULL);
    } else if (strcmp(step, "fail_exec") == 0) {
        execl("", "", NULL);
    } else if (strcmp(step, "finalize") == 0) {
        timemory_finalize_library();
    } else {
        CHECK(dlopen(step, RTLD_NOW));
    }
}

static void *play(void *steps)
{
    char **at = steps;
    for (; *at && **at != ']'; at++) {
        if (strcmp(*at, "thread") == 0) {
            pthread_t thread;
            CHECK(pthread_create(&thread, NULL, play, at + 2) == 0);
            pthread_join(thread, (void **) &at);
        } else if (strcmp(*at, "become") == 0) { /* the later steps are the arguments */
            execv("/proc/self/exe", at);
        } else if (strcmp(*at, "fork") == 0) {
            int status = 0;
            if (fork() == 0)
                exit(!play(at + 2));
            CHECK(wait(&status) > 0 && status == 0);
            while (**at != ']')
                at++;
        } else {
            act(*at);
        }
    }
    return at;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    play(argv + 1);
    return 0;
}
