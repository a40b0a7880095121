/* The heap across threads, forks and signals. */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "heap_work.h"

static pthread_barrier_t barrier;
static void *blocks[10];

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void *free_four(void *unused)
{
    meet();
    meet();
    for (int i = 0; i < 4; i++)
        free(blocks[i]);
    meet();
    meet();
    return unused;
}

static void freed_elsewhere(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_thread(free_four, NULL);
    meet();
    IN_REGION("outer") {
        blocks[0] = used(malloc(7));
        IN_REGION("inner") {
            for (int i = 1; i < 10; i++)
                blocks[i] = used(malloc(1000));
            meet();
            meet();
        }
    }
    meet();
    pthread_join(thread, NULL);
}

static void *hold_ten_megabytes(void *unused)
{
    void *own[10000];
    for (int i = 0; i < 10000; i++)
        own[i] = used(malloc(1000));
    meet();
    for (int i = 0; i < 10000; i++)
        free(own[i]);
    return unused;
}

static void shared_peak(void)
{
    pthread_t threads[4];
    pthread_barrier_init(&barrier, NULL, 4);
    IN_REGION("parallel") {
        for (int i = 0; i < 4; i++)
            threads[i] = start_thread(hold_ten_megabytes, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
}

static void *_Atomic exchanged[64];

static void *trade(void *unused)
{
    for (int lap = 0; lap < 2000; lap++)
        IN_REGION("trade") {
            for (int i = 0; i < 10; i++)
                free(atomic_exchange(&exchanged[(lap * 7 + i) % 64], used(malloc(2000))));
        }
    return unused;
}

static void trading(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start_thread(trade, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static pthread_key_t key;

static void *leave_something(void *unused)
{
    pthread_setspecific(key, used(malloc(500)));
    used(malloc(10000));
    return unused;
}

static void short_threads(void)
{
    pthread_key_create(&key, free);
    IN_REGION("all") {
        for (int i = 0; i < 300; i++)
            pthread_join(start_thread(leave_something, NULL), NULL);
    }
}

static void forks(void)
{
    IN_REGION("parent") {
        void *inherited = used(malloc(MB));
        pid_t child = fork();
        if (child == 0) {
            IN_REGION("child") {
                churn(2, 3000);
                free(inherited);
            }
            exit(0);
        }
        wait_for(child);
        /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
        pid_t borrower = vfork();
        if (borrower == 0) {
            churn(1, 5); /* NOLINT(clang-analyzer-unix.Vfork): shells do */
            _exit(0);
        }
        wait_for(borrower);
        churn(1, 10);
    }
}

static atomic_bool is_done;

static void *trade_until_done(void *unused)
{
    while (!is_done)
        IN_REGION("trade") {
            free(atomic_exchange(&exchanged[0], used(malloc(40000))));
        }
    return unused;
}

static void forks_among_threads(void)
{
    pthread_t threads[] = { start_thread(trade_until_done, NULL),
                            start_thread(trade_until_done, NULL) };
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            IN_REGION("child") {
                free(exchanged[0]);
                churn(1, 123);
            }
            _exit(0);
        }
        wait_for(child);
    }
    is_done = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

#define HANDLED 300
static void *for_handler[HANDLED];
static volatile sig_atomic_t handled;

static void free_one(int signal)
{
    (void) signal;
    if (handled < HANDLED)
        free(for_handler[handled++]); /* NOLINT(bugprone-signal-handler) */
}

/* A handler may call the allocator if the code that it interrupts does not. */
static void signals(void)
{
    for (int i = 0; i < HANDLED; i++)
        for_handler[i] = used(malloc(1000));
    signal(SIGALRM, free_one);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
    while (handled < HANDLED)
        laps("busy", 1);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

static void killed(void)
{
    IN_REGION("done") {
        churn(3, 2 * MB);
    }
    timemory_push_region("open");
    used(malloc(MB));
    raise(SIGKILL);
}

static int allocate_for_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void) object, (void) size;
    churn(1, 100);
    ++*(long *) count;
    return 0;
}

static void *load_libraries(void *unused)
{
    for (int i = 0; i < 100; i++) {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        CHECK(library && dlclose(library) == 0);
    }
    is_done = true;
    return unused;
}

static void inside_the_loader(void)
{
    long count = 0;
    pthread_t thread = start_thread(load_libraries, NULL);
    do {
        timemory_push_region("walk");
        dl_iterate_phdr(allocate_for_object, &count);
        timemory_pop_region("walk");
        sched_yield();
    } while (!is_done);
    pthread_join(thread, NULL);
    printf("%ld\n", count);
}

SCENARIO_MAIN(SCENARIO(freed_elsewhere), SCENARIO(shared_peak), SCENARIO(trading),
              SCENARIO(short_threads), SCENARIO(forks), SCENARIO(forks_among_threads),
              SCENARIO(signals), SCENARIO(killed), SCENARIO(inside_the_loader))
