#include <string.h>

#include "base/spelling.h"
#include "os/compiler.h"
#include "unit.h"

static bool is(struct tim_word word, const char *text)
{
    return tim_word_equals(word, tim_word_of(text));
}

static void lists_split_at_every_separator(void **state)
{
    (void) state;
    const char *list = " a,bb;;c:\"d\"\t'e-f'\r\n";
    const char *expected[] = { "a", "bb", "c", "d", "e-f" };
    struct tim_word word;
    for (size_t i = 0; i < TIM_COUNT_OF(expected); i++)
        assert_true(tim_word_next(&list, &word) && is(word, expected[i]));
    assert_false(tim_word_next(&list, &word));
    assert_false(tim_word_next(&list, &word));
    assert_false(tim_word_next(&(const char *){ NULL }, &word));
}

static void only_ascii_letters_have_a_case(void **state)
{
    (void) state;
    assert_true(is(tim_word_of("AZ_9"), "az_9"));
    assert_false(is(tim_word_of("@["), "`{"));
    assert_false(is(tim_word_of("\xc4"), "\xe4"));
    assert_false(is(tim_word_of("wall"), "wall_"));
    assert_true(tim_upper('z') == 'Z' && tim_upper('{') == '{');
}

static void the_nearest_spelling_wins(void **state)
{
    (void) state;
    const struct {
        const char *typed;
        const char *nearest;
        int distance;
    } cases[] = {
        { "WALL_CLOCK", "wall_clock", 0 },  { "wall_clok", "wall_clock", 1 },
        { "walll_clock", "wall_clock", 1 }, { "cpu-clock", "cpu_clock", 1 },
        { "cpu_colck", "cpu_clock", 1 },    { "peak", "peak_rss", 1 },
        { "paek_rs", "peak_rss", 2 },       { "", "peak_rss", 8 },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(cases); i++) {
        struct tim_suggestion suggestion = { .typed = tim_word_of(cases[i].typed) };
        const char *list = "wall_clock cpu_clock peak_rss";
        for (struct tim_word word; tim_word_next(&list, &word);)
            tim_suggestion_offer(&suggestion, word);
        assert_true(is(suggestion.nearest, cases[i].nearest));
        assert_int_equal(suggestion.distance, cases[i].distance);
    }
}

static void a_very_long_word_is_far_from_a_name(void **state)
{
    (void) state;
    static char text[100000];

    memset(text, 'x', sizeof text - 1);
    struct tim_suggestion suggestion = { .typed = tim_word_of(text) };
    tim_suggestion_offer(&suggestion, tim_word_of("xxx"));
    assert_true(suggestion.distance >= 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_split_at_every_separator),
        cmocka_unit_test(only_ascii_letters_have_a_case),
        cmocka_unit_test(the_nearest_spelling_wins),
        cmocka_unit_test(a_very_long_word_is_far_from_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
