#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "report/formats/readable.h"
#include "unit.h"

struct example {
    double raw;
    const char *shown;
};

static void check(struct timemory_value value, const struct example *examples)
{
    for (; examples->shown; examples++) {
        struct tim_readable readable = tim_readable_amount(&value, examples->raw);
        char shown[100];
        snprintf(shown, sizeof shown, "%s%s", readable.number, readable.unit);
        assert_string_equal(shown, examples->shown);
    }
}

#define CHECK(kind, size, ...)                                                                  \
    check((struct timemory_value){ .quantity = TIMEMORY_QUANTITY_##kind, .unit_size = (size) }, \
          (const struct example[]){ __VA_ARGS__, { 0, NULL } })

static void times_change_unit_before_a_fourth_digit(void **state)
{
    (void) state;
    CHECK(TIME, 1, { 0, "0ns" }, { 999.4, "999ns" }, { 999.6, "1.00us" }, { 9996, "10.0us" },
          { 99960, "100us" }, { 1234567, "1.23ms" }, { 999.6e6, "1.00s" }, { 119e9, "119s" },
          { 120e9, "2.00min" }, { 7200e9, "2.00h" }, { 3600e13, "10000h" });
}

static void sizes_and_rates_are_decimal_and_signed(void **state)
{
    (void) state;
    CHECK(MEMORY, 1, { 12, "12B" }, { -4096, "-4.10KB" }, { 29.58e6, "29.6MB" }, { 1e9, "1.00GB" },
          { 2.5e15, "2500TB" });
    CHECK(MEMORY_RATE, 1, { 5e-9, "5B/s" }, { 0.25, "250MB/s" }, { 12.5, "12.5GB/s" });
}

static void a_small_share_is_not_shown_as_none(void **state)
{
    (void) state;
    CHECK(FRACTION, 1, { 0, "0.0%" }, { 1e-6, "<0.1%" }, { 0.1234, "12.3%" }, { 0.9996, "100%" },
          { 3.984, "398%" });
}

static void plain_numbers_are_in_their_own_unit(void **state)
{
    (void) state;
    CHECK(PLAIN, 1, { 7, "7" }, { -1234567, "-1,234,567" }, { 2.5, "2.50" },
          { 0.001234, "0.00123" }, { 1234.6, "1,235" }, { 1.5e12, "1.5e+12" });
    CHECK(PLAIN, 1000, { 5000, "5" });
    assert_string_equal(tim_readable_count(UINT64_MAX).number, "18,446,744,073,709,551,615");
}

static void instants_are_in_local_time(void **state)
{
    (void) state;
    setenv("TZ", "EAST-2", 1);
    tzset();
    CHECK(INSTANT, 1, { 1e18, "2001-09-09 03:46:40" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_change_unit_before_a_fourth_digit),
        cmocka_unit_test(sizes_and_rates_are_decimal_and_signed),
        cmocka_unit_test(a_small_share_is_not_shown_as_none),
        cmocka_unit_test(plain_numbers_are_in_their_own_unit),
        cmocka_unit_test(instants_are_in_local_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
