/* Threads that are many, short, small or cut off. */
#include <pthread.h>
#include <semaphore.h>

#include "resident.h"

#define SMALL_STACK ((size_t) 64 << 10)
#define OWN_TREES 256
#define BATCH 40

static size_t stack_size;
static sem_t ready;
static pthread_barrier_t barrier;

static long argument(int number)
{
    return strtol(scenario_arguments[number], NULL, 10);
}

static pthread_t start(void *(*body)(void *), void *value)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(!stack_size || pthread_attr_setstacksize(&attributes, stack_size) == 0);
    CHECK(pthread_create(&thread, &attributes, body, value) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void *join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void open_two(void)
{
    timemory_push_region("outer");
    laps("done", 3);
    (void) timemory_get_begin_record("inner");
}

static void *returns(void *unused)
{
    open_two();
    return unused;
}

static void *exits(void *unused)
{
    open_two();
    pthread_exit(unused);
}

static void *returns_paused(void *unused)
{
    open_two();
    timemory_pause();
    timemory_push_region("unseen");
    timemory_resume();
    return unused;
}

static void *is_cancelled(void *unused)
{
    open_two();
    pthread_cancel(pthread_self());
    for (;;)
        pause();
    return unused;
}

static void end_inside_regions(void)
{
    void *(*const ways[])(void *) = { returns, exits, returns_paused, is_cancelled };
    timemory_push_region("main");
    for (long i = 0; i < argument(0); i++)
        CHECK(join(start(ways[i % 4], NULL)) == (i % 4 == 3 ? PTHREAD_CANCELED : NULL));
    timemory_pop_region("main");
}

static void *marks_while_cancelled(void *survived)
{
    pthread_cancel(pthread_self());
    timemory_push_components("wall_clock, page_rss");
    open_two();
    timemory_pop_region("stray");
    timemory_finalize_library();
    *(bool *) survived = true;
    pthread_testcancel();
    return NULL;
}

static void cancellation_is_pending(void)
{
    static bool survived;
    CHECK(join(start(marks_while_cancelled, &survived)) == PTHREAD_CANCELED && survived);
}

static void *spins(void *finished)
{
    timemory_push_region("outer");
    laps("spin", 1);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    for (long i = 1;; i++) {
        __atomic_store_n((long *) finished, i, __ATOMIC_RELAXED);
        laps("spin", 1);
    }
    return NULL;
}

static void cancelled_at_any_instant(void)
{
    long total = 0;
    for (long i = 0; i < argument(0); i++) {
        long finished = 0;
        pthread_t thread = start(spins, &finished);
        while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < 100)
            nap_ms(0);
        pthread_cancel(thread);
        CHECK(join(thread) == PTHREAD_CANCELED);
        total += finished;
    }
    laps("after", 1);
    printf("%ld\n", total);
}

static pthread_key_t key;

static void destroy(void *value)
{
    long round = (long) value;
    if (round == 1)
        timemory_pop_region("outer");
    laps("destructor", 1);
    if (round < argument(0))
        pthread_setspecific(key, (void *) (round + 1));
}

static void *leaves_a_destructor(void *unused)
{
    timemory_push_region("outer");
    pthread_setspecific(key, (void *) 1);
    return unused;
}

static void thread_local_destructors(void)
{
    pthread_key_create(&key, destroy);
    for (int i = 0; i < 2 * OWN_TREES; i++)
        join(start(leaves_a_destructor, NULL));
}

static void *works(void *meets)
{
    timemory_push_region("task");
    laps("step", 2);
    if (meets)
        pthread_barrier_wait(meets);
    timemory_pop_region("task");
    return NULL;
}

static void short_threads(void)
{
    stack_size = 8 * SMALL_STACK; /* small enough for libc to reuse a whole batch of them */
    timemory_push_region("main");
    for (long batch = 1, batches = argument(0) / BATCH; batch <= batches; batch++) {
        pthread_t threads[BATCH];
        for (int i = 0; i < BATCH; i++)
            threads[i] = start(works, NULL);
        for (int i = 0; i < BATCH; i++)
            join(threads[i]);
        if (batch == batches / 10 || batch == batches)
            print_resident();
    }
    timemory_pop_region("main");
}

static void live_threads(void)
{
    static pthread_t threads[2000];
    long count = argument(0);
    stack_size = 16 * SMALL_STACK;
    pthread_barrier_init(&barrier, NULL, (unsigned) count);
    timemory_push_region("main");
    for (long i = 0; i < count; i++)
        threads[i] = start(works, &barrier);
    for (long i = 0; i < count; i++)
        join(threads[i]);
    timemory_pop_region("main");
}

static void *waits_inside(void *unused)
{
    open_two();
    sem_post(&ready);
    pthread_barrier_wait(&barrier);
    timemory_pop_region("outer");
    return unused;
}

static void finalizes_beside_a_live_thread(void)
{
    sem_init(&ready, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    timemory_push_region("main");
    pthread_t thread = start(waits_inside, NULL);
    sem_wait(&ready);
    timemory_finalize_library();
    pthread_barrier_wait(&barrier);
    join(thread);
}

static void *leads(void *initializes)
{
    if (initializes)
        timemory_init_library(0, NULL);
    timemory_push_region("main");
    join(start(works, NULL));
    timemory_pop_region("main");
    return NULL;
}

static void a_worker_records_first(void)
{
    join(start(works, NULL));
    leads(NULL);
}

static void another_thread_initializes(void)
{
    join(start(leads, "yes"));
}

static void *does_everything(void *unused)
{
    timemory_init_library(0, NULL);
    for (int i = 0; i < 1000; i++)
        timemory_push_region("deep");
    timemory_pop_region("stray");
    CHECK(timemory_write_report(NULL) == 0);
    timemory_finalize_library();
    return unused;
}

static void small_stack(void)
{
    stack_size = SMALL_STACK;
    join(start(does_everything, NULL));
}

SCENARIO_MAIN(SCENARIO(end_inside_regions), SCENARIO(cancellation_is_pending),
              SCENARIO(cancelled_at_any_instant), SCENARIO(thread_local_destructors),
              SCENARIO(short_threads), SCENARIO(live_threads),
              SCENARIO(finalizes_beside_a_live_thread), SCENARIO(a_worker_records_first),
              SCENARIO(another_thread_initializes), SCENARIO(small_stack))
