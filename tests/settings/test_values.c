#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "os/compiler.h"
#include "os/file.h"
#include "os/scratch.h"
#include "settings/describe.h"

/* NULL unsets. */
static void change_environment(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
    tim_settings_read_environment();
}

static void expect_depth(int depth, enum tim_origin origin)
{
    assert_int_equal(tim_setting_integer(TIM_SETTING_MAX_DEPTH), depth);
    assert_int_equal(strtol(tim_setting_text(TIM_SETTING_MAX_DEPTH), NULL, 10), depth);
    assert_int_equal(tim_setting_origin(TIM_SETTING_MAX_DEPTH), origin);
}

/* Comes first, and leaves the others an empty environment. */
static void there_may_be_no_environment(void **state)
{
    (void) state;
    clearenv();
    assert_null(environ);
    tim_settings_read_environment();
    expect_depth(65535, TIM_FROM_DEFAULT);
}

static void origins_override_and_fall_back(void **state)
{
    (void) state;
    change_environment("TIMEMORY_MAX_DEPTH", "2");
    tim_setting_assign(TIM_SETTING_MAX_DEPTH, TIM_FROM_PROGRAM_DEFAULT, "1");
    expect_depth(2, TIM_FROM_ENVIRONMENT);
    tim_setting_assign(TIM_SETTING_MAX_DEPTH, TIM_FROM_PROGRAM, "3");
    change_environment("TIMEMORY_MAX_DEPTH", "4");
    expect_depth(3, TIM_FROM_PROGRAM);
    assert_int_equal(tim_setting_assign(TIM_SETTING_MAX_DEPTH, TIM_FROM_PROGRAM, "x"), -EINVAL);
    expect_depth(4, TIM_FROM_ENVIRONMENT);
    change_environment("TIMEMORY_MAX_DEPTH", NULL);
    expect_depth(1, TIM_FROM_PROGRAM_DEFAULT);
    assert_int_equal(tim_setting_assign(TIM_SETTING_MAX_DEPTH, TIM_FROM_PROGRAM_DEFAULT, NULL), 0);
    expect_depth(65535, TIM_FROM_DEFAULT);
}

static void every_default_is_a_valid_value(void **state)
{
    (void) state;
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        const struct tim_setting_value *initial = &tim_setting_describe(setting)->initial;
        assert_int_equal(tim_setting_assign(setting, TIM_FROM_PROGRAM, initial->text), 0);
        assert_int_equal(tim_setting_integer(setting), initial->integer);
        tim_setting_assign(setting, TIM_FROM_PROGRAM, NULL);
    }
}

static void parsing_can_be_suppressed(void **state)
{
    (void) state;
    change_environment("TIMEMORY_SUPPRESS_PARSING", "on");
    change_environment("TIMEMORY_MAX_DEPTH", "5");
    expect_depth(65535, TIM_FROM_DEFAULT);
    tim_setting_assign(TIM_SETTING_SUPPRESS_PARSING, TIM_FROM_PROGRAM, "off");
    change_environment("TIMEMORY_SUPPRESS_PARSING", NULL);
    expect_depth(5, TIM_FROM_ENVIRONMENT);
    change_environment("TIMEMORY_MAX_DEPTH", NULL);
}

static void odd_entries_are_read_as_getenv_does(void **state)
{
    (void) state;
    char **before = environ;
    environ = (char *[]){
        "",  "TIMEMORY_MAX_DEPTH", "TIMEMORY_=1", "TIMEMORY_MAX_DEPTH=6", "TIMEMORY_MAX_DEPTH=7",
        NULL
    };
    tim_settings_read_environment();
    environ = before;
    expect_depth(6, TIM_FROM_ENVIRONMENT);
}

static void label_switches_follow_the_environment(void **state)
{
    (void) state;
    change_environment("TIMEMORY_ENABLED", "on");
    change_environment("TIMEMORY_CPU_UTIL_ENABLED", " Off\r");
    assert_false(tim_settings_label_enabled("cpu_util", true));
    assert_true(tim_settings_label_enabled("cpu", true));
    size_t cursor = 0;
    struct tim_word label;
    assert_true(tim_settings_next_label_switch(&cursor, &label));
    assert_true(tim_word_equals(label, tim_word_of("CPU_UTIL")));
    assert_false(tim_settings_next_label_switch(&cursor, &label));

    change_environment("TIMEMORY_CPU_UTIL_ENABLED", NULL);
    assert_true(tim_settings_label_enabled("cpu_util", true));
    assert_false(tim_settings_next_label_switch(&(size_t){ 0 }, &label));
}

static long mapped_pages(void)
{
    char text[64];
    assert_true(tim_file_read_text("/proc/self/statm", text, sizeof text) > 0);
    return strtol(text, NULL, 10);
}

static void rereading_takes_no_memory(void **state)
{
    (void) state;
    static char long_text[50000];

    memset(long_text, 'x', sizeof long_text - 1);
    change_environment("TIMEMORY_RUN_ID", long_text);
    const char *text = tim_setting_text(TIM_SETTING_RUN_ID);
    long before = mapped_pages();
    for (int i = 0; i < 200; i++)
        tim_settings_read_environment();
    assert_in_range(mapped_pages(), 0, before + 256); /* copies would take 2400 */
    assert_ptr_equal(tim_setting_text(TIM_SETTING_RUN_ID), text);
    change_environment("TIMEMORY_RUN_ID", NULL);
    assert_string_equal(text, long_text);
}

static bool writing = true;

static void *count_strange_values(void *strange)
{
    while (TIM_LOAD(writing)) {
        const char *text = tim_setting_text(TIM_SETTING_COMPONENTS);
        double seconds = tim_setting_real(TIM_SETTING_CHECKPOINT_INTERVAL);
        *(int *) strange += (*text && strspn(text, "0123456789") != 4) ||
                            (seconds != 60 && seconds != 0.1) ||
                            !tim_settings_label_enabled("wall", true);
    }
    return NULL;
}

static void readers_see_whole_values_during_changes(void **state)
{
    (void) state;
    int strange = 0;
    pthread_t reader;
    assert_int_equal(pthread_create(&reader, NULL, count_strange_values, &strange), 0);
    for (int i = 1000; i < 3000; i++) {
        char digits[8];
        snprintf(digits, sizeof digits, "%d", i);
        change_environment("TIMEMORY_COMPONENTS", i % 3 ? digits : NULL);
        change_environment("TIMEMORY_CHECKPOINT_INTERVAL", i % 2 ? "0.1" : NULL);
        change_environment("TIMEMORY_WALL_ENABLED", i % 2 ? "on" : NULL);
    }
    TIM_STORE(writing, false);
    pthread_join(reader, NULL);
    assert_int_equal(strange, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_may_be_no_environment),
        cmocka_unit_test(origins_override_and_fall_back),
        cmocka_unit_test(every_default_is_a_valid_value),
        cmocka_unit_test(parsing_can_be_suppressed),
        cmocka_unit_test(odd_entries_are_read_as_getenv_does),
        cmocka_unit_test(label_switches_follow_the_environment),
        cmocka_unit_test(rereading_takes_no_memory),
        cmocka_unit_test(readers_see_whole_values_during_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
