#include <math.h>

#include "settings/units.h"
#include "unit.h"

#define SET(name, text) \
    assert_int_equal(tim_setting_assign(TIM_SETTING_##name, TIM_FROM_PROGRAM, text), 0)
#define OF(kind) (&(struct timemory_value){ .quantity = TIMEMORY_QUANTITY_##kind })

static struct tim_display shown(const struct timemory_value *value)
{
    struct tim_display display;
    tim_display_of(value, &display);
    return display;
}

static void expect(const struct timemory_value *value, const char *unit, double size, int decimals)
{
    struct tim_display display = shown(value);
    assert_string_equal(display.unit, unit);
    assert_true(fabs(display.unit_size / size - 1) < 1e-15);
    assert_int_equal(display.decimals, decimals);
}

static void defaults(void **state)
{
    (void) state;
    expect(OF(TIME), "sec", 1e9, 3);
    expect(OF(MEMORY), "MB", 1e6, 3);
    expect(OF(MEMORY_RATE), "MB/sec", 1e-3, 3);
    expect(OF(FRACTION), "%", 0.01, 1);
    expect(OF(PLAIN), "", 1, 0);
    expect(&(struct timemory_value){ .unit = "KB", .unit_size = 1000 }, "KB", 1000, 3);
}

static void every_unit_has_its_size(void **state)
{
    (void) state;
    const char *times[] = { "nsec", "usec", "msec", "csec", "dsec", "sec", "min", "hr" };
    const double nanoseconds[] = { 1, 1e3, 1e6, 1e7, 1e8, 1e9, 6e10, 3.6e12 };
    for (int i = 0; i < 8; i++) {
        SET(TIMING_UNITS, times[i]);
        expect(OF(TIME), times[i], nanoseconds[i], 3);
    }
    for (int power = 1; power <= 5; power++) {
        const char decimal[] = { " kmgtp"[power], 'b', '\0' };
        const char binary[] = { decimal[0], 'i', 'b', '\0' };
        SET(MEMORY_UNITS, decimal);
        expect(OF(MEMORY), decimal, pow(1000, power), 3);
        SET(MEMORY_UNITS, binary);
        expect(OF(MEMORY), binary, pow(1024, power), 3);
    }
    SET(MEMORY_UNITS, "B");
    SET(TIMING_UNITS, "ms");
    expect(OF(MEMORY_RATE), "byte/msec", 1e-6, 3);
    expect(OF(INSTANT), "sec", 1e9, 3);
}

static void a_category_beats_the_general_setting(void **state)
{
    (void) state;
    SET(PRECISION, "6");
    SET(WIDTH, "12");
    SET(SCIENTIFIC, "on");
    SET(TIMING_PRECISION, "0");
    SET(TIMING_SCIENTIFIC, "off");
    SET(MEMORY_WIDTH, "20");
    struct tim_display time = shown(OF(TIME));
    assert_true(time.decimals == 0 && time.width == 12 && !time.scientific);
    struct tim_display rate = shown(OF(MEMORY_RATE));
    assert_true(rate.decimals == 6 && rate.width == 20 && rate.scientific);
    struct tim_display share = shown(OF(FRACTION));
    assert_true(share.decimals == 6 && share.width == 12 && share.scientific);
}

static void the_default_display_ignores_settings(void **state)
{
    (void) state;
    SET(TIMING_UNITS, "hr");
    SET(PRECISION, "9");
    struct tim_display display;
    tim_default_display_of(OF(TIME), &display);
    assert_string_equal(display.unit, "sec");
    assert_int_equal(display.decimals, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(every_unit_has_its_size),
        cmocka_unit_test(a_category_beats_the_general_setting),
        cmocka_unit_test(the_default_display_ignores_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
