#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <timemory/enum.h>

#include "base/spelling.h"
#include "components/registry.h"
#include "known.h"
#include "os/compiler.h"
#include "unit.h"

#define KNOWN_END (known + TIM_COUNT_OF(known))

/* The members, as in "4 78 ". */
static const char *numbers_of(const char *list)
{
    static char text[1024];
    struct tim_selection selection = tim_components_parse(list);
    size_t length = 0;
    text[0] = '\0';
    for (int n = tim_selection_next(&selection, 0); n >= 0;
         n = tim_selection_next(&selection, n + 1))
        length += snprintf(text + length, sizeof text - length, "%d ", n);
    return text;
}

static const char *warnings_about(const char *list)
{
    static char text[1024];
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    int original = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    tim_components_parse(list);
    dup2(original, STDERR_FILENO);
    close(original);
    ssize_t length = read(ends[0], text, sizeof text - 1);
    close(ends[0]);
    assert_true(length >= 0);
    text[length] = '\0';
    return text;
}

static void *parse_every_name(void *wrong)
{
    for (const struct known *row = known; row < KNOWN_END; row++) {
        struct tim_selection selection = tim_components_parse(row->name);
        *(int *) wrong += tim_selection_next(&selection, 0) != row->number;
    }
    return NULL;
}

/* Must run first, while the tables are empty. */
static void threads_race_to_the_first_lookup(void **state)
{
    (void) state;
    pthread_t threads[8];
    int wrong[TIM_COUNT_OF(threads)] = { 0 };
    for (size_t i = 0; i < TIM_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, parse_every_name, &wrong[i]), 0);
    for (size_t i = 0; i < TIM_COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(wrong[i], 0);
    }
}

static void every_enumerator_has_its_names_and_label(void **state)
{
    (void) state;
    assert_int_equal(TIM_COUNT_OF(known) + 2, TIMEMORY_NATIVE_COMPONENTS_END);
    for (const struct known *row = known; row < KNOWN_END; row++) {
        const struct timemory_component *component = tim_component_at(row->number);
        assert_non_null(component);
        assert_int_equal(component->size, sizeof *component);
        assert_int_equal(component->enumerator, row->number);
        assert_string_equal(component->name, row->name);
        assert_string_equal(tim_component_label(component), row->label);
        assert_string_equal(component->aliases ? component->aliases : "", row->aliases);

        char spellings[256];
        char number[16];
        snprintf(spellings, sizeof spellings, "%s %s", row->name, row->aliases);
        snprintf(number, sizeof number, "%d ", row->number);
        assert_string_equal(numbers_of(spellings), number);
    }
}

static void other_numbers_are_reserved_or_empty(void **state)
{
    (void) state;
    assert_ptr_equal(tim_component_at(66), tim_component_at(64));
    assert_ptr_equal(tim_component_at(70), tim_component_at(64));
    assert_null(tim_component_at(-1));
    assert_null(tim_component_at(INT32_MAX));
    for (int number = TIMEMORY_NATIVE_COMPONENTS_END; number <= TIM_MAX_COMPONENTS; number++)
        if (number <= TIM_UNKNOWN_COMPONENT || number >= TIM_FIRST_CUSTOM_NUMBER)
            assert_null(tim_component_at(number));
}

static void built_ins_have_their_values(void **state)
{
    (void) state;
    for (const struct known *row = known; row < KNOWN_END; row++) {
        const struct timemory_component *component = tim_component_at(row->number);
        assert_int_equal(component->value_count > 0, row->kind == MEASURES || row->kind == TRACKS);
        if (row->kind != ADAPTED && !component->unavailable)
            assert_null(tim_component_unavailable(component));
    }
}

static void values_use_only_readings_that_exist(void **state)
{
    (void) state;
    for (const struct known *row = known; row < KNOWN_END; row++) {
        const struct timemory_component *component = tim_component_at(row->number);
        assert_true(row->kind == ADAPTED || component->description);
        for (uint32_t i = 0; i < component->value_count; i++) {
            const struct timemory_value *value = &component->values[i];
            assert_int_equal(value->rule == TIMEMORY_RULE_ELAPSED,
                             !component->read && row->kind != TRACKS &&
                                 !component->operations[TIMEMORY_START]);
            if (component->read)
                assert_true(TIM_MAX(value->reading, value->per_reading) < component->reading_count);
        }
    }
}

static void costly_sources_enclose_cheap_ones(void **state)
{
    (void) state;
    const int inward[] = { NETWORK_STATS, READ_CHAR,         PAGE_RSS,         PEAK_RSS,
                           CPU_CLOCK,     PROCESS_CPU_CLOCK, THREAD_CPU_CLOCK, MONOTONIC_CLOCK };
    for (size_t i = 1; i < TIM_COUNT_OF(inward); i++) {
        const struct timemory_component *outer = tim_component_at(inward[i - 1]);
        const struct timemory_component *inner = tim_component_at(inward[i]);
        assert_true(outer->start_priority < inner->start_priority);
        assert_true(outer->stop_priority > inner->stop_priority);
    }
}

static void tags_are_spelled_with_their_family(void **state)
{
    (void) state;
    assert_string_equal(tim_component_at(PEAK_RSS)->tags,
                        "project::timemory category::memory category::resource_usage "
                        "os::supports_unix");
    assert_string_equal(tim_component_at(CUPTI_COUNTERS)->tags,
                        "tpls::nvidia category::external device::gpu category::hardware_counter");
}

static void lists_ignore_case_order_and_repeats(void **state)
{
    (void) state;
    assert_string_equal(numbers_of("'Wall_Clock';REAL_CLOCK:\"peak_rss\" ,, cpu_clock"),
                        "4 47 78 ");
    assert_string_equal(numbers_of(" ,"), "");
    assert_string_equal(numbers_of(NULL), "");
    assert_string_equal(warnings_about("none NONE papi"), "");
    assert_string_equal(numbers_of("none"), "97 ");
}

static void a_slip_is_reported_once_with_the_nearest_name(void **state)
{
    (void) state;
    assert_string_equal(warnings_about("peak_rss,wall_clokc"),
                        "timemory: unknown component 'wall_clokc'; did you mean 'wall_clock'?\n");
    assert_string_equal(warnings_about("wall_clokc WALL_CLOKC"), "");
    assert_string_equal(numbers_of("peak_rss,wall_clokc"), "47 97 ");
    assert_non_null(strstr(warnings_about("wall-clock"), "'wall_clock'?"));
    assert_non_null(strstr(warnings_about("x-papi-y"), "unknown component 'x-papi-y'"));
}

static void a_label_leads_to_its_component(void **state)
{
    (void) state;
    assert_non_null(strstr(warnings_about("wall"), "'wall_clock'?"));
    assert_non_null(strstr(warnings_about("CPU"), "'cpu_clock'?"));
    assert_non_null(strstr(warnings_about("user"), "'user_clock'?"));
    assert_non_null(strstr(warnings_about("io_in"), "'num_io_in'?"));
}

static void endless_unknown_names_stay_unknown(void **state)
{
    (void) state;
    char name[5000];
    memset(name, 'x', sizeof name - 1);
    name[sizeof name - 1] = '\0';
    assert_non_null(strstr(warnings_about(name), "did you mean"));
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "unknown%d,cpu_clock", i);
        warnings_about(name);
        assert_string_equal(numbers_of(name), "4 97 ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_race_to_the_first_lookup),
        cmocka_unit_test(every_enumerator_has_its_names_and_label),
        cmocka_unit_test(other_numbers_are_reserved_or_empty),
        cmocka_unit_test(built_ins_have_their_values),
        cmocka_unit_test(values_use_only_readings_that_exist),
        cmocka_unit_test(costly_sources_enclose_cheap_ones),
        cmocka_unit_test(tags_are_spelled_with_their_family),
        cmocka_unit_test(lists_ignore_case_order_and_repeats),
        cmocka_unit_test(a_slip_is_reported_once_with_the_nearest_name),
        cmocka_unit_test(a_label_leads_to_its_component),
        cmocka_unit_test(endless_unknown_names_stay_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
