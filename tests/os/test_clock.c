#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "os/clock.h"
#include "os/fork.h"
#include "os/scratch.h"

#define SOME_TIME (1700000000 * TIM_NS_PER_SECOND)

/* Comes first, while libc has not yet loaded a zone. */
static void local_time_keeps_errno(void **state)
{
    (void) state;
    setenv("TZ", "NOFILE-1", 1); /* libc looks for a file of this name first */
    errno = EDOM;
    tim_clock_local(SOME_TIME, &(struct tm){ 0 });
    assert_int_equal(errno, EDOM);
}

static void utc_matches_gmtime_on_every_day(void **state)
{
    (void) state;
    for (time_t day = 0; day < INT64_MAX / TIM_NS_PER_SECOND / 86400; day++) {
        time_t seconds = day * 86400 + (day % 3 ? day * 7919 % 86400 : day % 2 * 86399);
        struct tm ours;
        struct tm expected;
        tim_clock_utc(seconds * TIM_NS_PER_SECOND + TIM_NS_PER_SECOND - 1, &ours);
        gmtime_r(&seconds, &expected);
        assert_memory_equal(&ours, &expected, offsetof(struct tm, tm_isdst) + sizeof ours.tm_isdst);
    }
}

static bool shows_the_test_zone(void)
{
    struct tm local;
    char text[64];
    tim_clock_local(SOME_TIME, &local);
    strftime(text, sizeof text, "%F %T %z %Z", &local);
    return strcmp(text, "2023-11-15 03:43:20 +0530 TEST") == 0;
}

static void a_child_keeps_the_zone_of_its_parent(void **state)
{
    (void) state;
    setenv("TZ", "TEST-5:30", 1);
    tzset();
    assert_false(tim_fork_is_child());
    assert_true(shows_the_test_zone());
    assert_true(holds_in_child(shows_the_test_zone));
}

static void ignore(int signal_number)
{
    (void) signal_number;
}

static void signals_do_not_shorten_a_sleep(void **state)
{
    (void) state;
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 2000 }, NULL);
    int64_t start = tim_clock_ns(CLOCK_MONOTONIC);
    tim_clock_sleep(TIM_NS_PER_SECOND / 50);
    assert_true(tim_clock_ns(CLOCK_MONOTONIC) - start >= TIM_NS_PER_SECOND / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(local_time_keeps_errno),
        cmocka_unit_test(utc_matches_gmtime_on_every_day),
        cmocka_unit_test(a_child_keeps_the_zone_of_its_parent),
        cmocka_unit_test(signals_do_not_shorten_a_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
