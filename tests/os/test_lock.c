#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "os/compiler.h"
#include "os/lock.h"
#include "os/scratch.h"

#define ROUNDS 2000

static struct tim_mutex mutex;
static int under_mutex;
static int under_lock;

/* Loses counts unless the caller excludes the other threads. */
static void count_slowly(int *counter)
{
    int before = *counter;
    if (before % 256 == 0)
        sched_yield();
    *counter = before + 1;
}

static void *count(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        tim_mutex_lock(&mutex);
        count_slowly(&under_mutex);
        tim_mutex_unlock(&mutex);
        tim_lock();
        tim_lock();
        tim_unlock();
        count_slowly(&under_lock);
        tim_unlock();
    }
    return unused;
}

static void threads_exclude_each_other(void **state)
{
    (void) state;
    pthread_t threads[6];
    for (size_t i = 0; i < TIM_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count, NULL), 0);
    for (size_t i = 0; i < TIM_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(under_mutex, ROUNDS * TIM_COUNT_OF(threads));
    assert_int_equal(under_lock, ROUNDS * TIM_COUNT_OF(threads));
}

static volatile sig_atomic_t handled;

static void handle(int signal_number)
{
    handled = signal_number;
}

static void signals_wait_and_errno_returns(void **state)
{
    (void) state;
    signal(SIGUSR1, handle);
    errno = EDOM;
    tim_lock();
    raise(SIGUSR1);
    errno = ERANGE;
    int handled_inside = handled;
    tim_unlock();
    assert_int_equal(errno, EDOM);
    assert_int_equal(handled_inside, 0);
    assert_int_equal(handled, SIGUSR1);
}

static pthread_barrier_t barrier;

static void *hold_both(void *unused)
{
    tim_mutex_lock(&mutex);
    tim_lock();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    tim_unlock();
    tim_mutex_unlock(&mutex);
    return unused;
}

static bool take_both(void)
{
    tim_mutex_lock(&mutex);
    tim_lock();
    tim_unlock();
    tim_mutex_unlock(&mutex);
    return mutex.word == 0;
}

static void locks_held_at_a_fork_are_free_in_the_child(void **state)
{
    (void) state;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t holder;
    assert_int_equal(pthread_create(&holder, NULL, hold_both, NULL), 0);
    pthread_barrier_wait(&barrier);
    bool taken = holds_in_child(take_both);
    pthread_barrier_wait(&barrier);
    pthread_join(holder, NULL);
    assert_true(taken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_exclude_each_other),
        cmocka_unit_test(signals_wait_and_errno_returns),
        cmocka_unit_test(locks_held_at_a_fork_are_free_in_the_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
