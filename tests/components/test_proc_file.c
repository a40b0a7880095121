#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <timemory/enum.h>

#include "components/proc_file.h"
#include "components/registry.h"
#include "os/compiler.h"
#include "unit.h"

#define THREADS 4
#define ROUNDS 500

static const struct timemory_component *source;
static int faults;
static int handled;
static int running;

/* Every reading of these sources only grows, unless a line was torn. */
static void read_twice(void)
{
    int64_t first[TIMEMORY_MAX_READINGS];
    int64_t second[TIMEMORY_MAX_READINGS];
    bool good = source->read(first) == 0 && source->read(second) == 0;
    for (uint32_t i = 0; good && i < source->reading_count; i++)
        good = first[i] <= second[i];
    TIM_FETCH_ADD(faults, !good);
}

static void read_in_handler(int signal_number)
{
    (void) signal_number;
    read_twice();
    TIM_FETCH_ADD(handled, 1);
}

static void *read_repeatedly(void *unused)
{
    for (int i = 0; i < ROUNDS || TIM_LOAD(handled) < THREADS; i++)
        read_twice();
    TIM_FETCH_ADD(running, -1);
    return unused;
}

static void read_from_threads_and_handlers(int number)
{
    source = tim_component_at(number);
    if (tim_component_unavailable(source))
        skip();
    struct sigaction action = { .sa_handler = read_in_handler };
    sigaction(SIGUSR1, &action, NULL);
    faults = handled = 0;
    running = THREADS;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_repeatedly, NULL), 0);
    for (int i = 0; TIM_LOAD(running) > 0; i++) {
        pthread_kill(threads[i % THREADS], SIGUSR1);
        usleep(100);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(faults, 0);
}

static void a_short_file_is_shared(void **state)
{
    (void) state;
    read_from_threads_and_handlers(READ_CHAR);
}

static void a_file_of_many_records_is_shared(void **state)
{
    (void) state;
    read_from_threads_and_handlers(NETWORK_STATS);
}

static void a_missing_file_is_the_reason(void **state)
{
    (void) state;
    static struct tim_proc_file file = { .name = "nothing" };
    assert_string_equal(tim_proc_unavailable(&file),
                        "cannot read /proc/self/nothing: No such file or directory");
}

static void numbers_are_read_whole_or_refused(void **state)
{
    (void) state;
    int64_t numbers[3];
    assert_true(tim_proc_numbers("7   9007199254740993 0 5", numbers, 3));
    assert_int_equal(numbers[0], 7);
    assert_int_equal(numbers[1], INT64_C(9007199254740993));
    assert_int_equal(numbers[2], 0);
    assert_false(tim_proc_numbers("1 2 ", numbers, 3));
    assert_false(tim_proc_numbers("1 two 3", numbers, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_file_is_shared),
        cmocka_unit_test(a_file_of_many_records_is_shared),
        cmocka_unit_test(a_missing_file_is_the_reason),
        cmocka_unit_test(numbers_are_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
