#include <pthread.h>
#include <stdio.h>

#include "base/label.h"
#include "base/map.h"
#include "unit.h"

#define LABELS 20000

static struct tim_label *add(struct tim_labels *labels, int number)
{
    char text[64];
    return tim_labels_add(labels, text,
                          (size_t) snprintf(text, sizeof text, "%*d", number % 40, number));
}

static struct tim_label *find(const struct tim_labels *labels, int number)
{
    char text[64];
    return tim_labels_find(labels, text,
                           (size_t) snprintf(text, sizeof text, "%*d", number % 40, number));
}

static void each_text_has_one_label(void **state)
{
    (void) state;
    struct tim_labels labels = { 0 };
    for (int i = 0; i < LABELS; i++) {
        assert_null(find(&labels, i));
        add(&labels, i)->note = (uint64_t) i;
    }
    for (int i = 0; i < LABELS; i++) {
        assert_ptr_equal(add(&labels, i), find(&labels, i));
        assert_int_equal(find(&labels, i)->note, i);
    }
    assert_int_equal(labels.table.count, LABELS);
    tim_labels_free(&labels);
    assert_null(find(&labels, 1));
}

static void a_label_is_a_terminated_copy(void **state)
{
    (void) state;
    struct tim_labels labels = { 0 };
    const struct tim_label *label = tim_labels_add(&labels, "solver", 5);
    assert_string_equal(label->text, "solve");
    assert_true(tim_label_is(label, "solve"));
    assert_false(tim_label_is(label, "solver"));
    assert_false(tim_label_is(label, "solv"));
    assert_true(tim_label_is(tim_labels_add(&labels, "", 0), ""));
    tim_labels_free(&labels);
}

static void a_hash_covers_every_byte_and_no_more(void **state)
{
    (void) state;
    for (size_t length = 0; length < 70; length++) {
        char text[72] = { 0 };
        uint64_t hash = tim_hash_text(text + 1, length);
        assert_int_not_equal(tim_hash_text(text + 1, length + 1), hash);
        for (size_t at = 0; at < sizeof text; at++) {
            text[at] = 1;
            assert_int_equal(tim_hash_text(text + 1, length) != hash, at >= 1 && at <= length);
            text[at] = 0;
        }
    }
}

static void entries_with_one_hash_are_all_visited(void **state)
{
    (void) state;
    struct tim_table table = { 0 };
    struct tim_arena arena = { 0 };
    uint64_t entries[300];
    for (size_t i = 0; i < TIM_COUNT_OF(entries); i++) {
        entries[i] = UINT64_MAX >> i % 3; /* all start at the last slot, and wrap around */
        assert_true(tim_table_add(&table, &arena, &entries[i]));
    }
    size_t visited = 0;
    size_t probe = 0;
    for (uint64_t *entry; (entry = tim_table_next(&table, UINT64_MAX, &probe)); visited++)
        assert_int_equal(*entry, UINT64_MAX);
    assert_int_equal(visited, 100);
    tim_arena_free(&arena);
}

static int added;

static void *add_all(void *labels)
{
    for (int i = 0; i < LABELS; i++) {
        add(labels, i);
        TIM_PUBLISH(added, i + 1);
    }
    return NULL;
}

static void a_reader_misses_nothing_while_the_table_grows(void **state)
{
    (void) state;
    struct tim_labels labels = { 0 };
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, add_all, &labels), 0);
    int missed = 0;
    for (int count = 0; count < LABELS;) {
        count = TIM_ACQUIRE(added);
        missed += count > 0 && !(find(&labels, count - 1) && find(&labels, count / 2));
    }
    pthread_join(writer, NULL);
    assert_int_equal(missed, 0);
    tim_labels_free(&labels);
}

static void a_map_keeps_the_first_value_of_a_key(void **state)
{
    (void) state;
    struct tim_map map = { 0 };
    for (uint32_t i = 0; i < 5000; i++) {
        assert_int_equal(tim_map_get(&map, (uint64_t) i << 32), 0);
        assert_int_equal(tim_map_add(&map, (uint64_t) i << 32, i + 1), i + 1);
    }
    for (uint32_t i = 0; i < 5000; i++) {
        assert_int_equal(tim_map_add(&map, (uint64_t) i << 32, UINT32_MAX), i + 1);
        assert_int_equal(tim_map_get(&map, (uint64_t) i << 32), i + 1);
    }
    tim_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_text_has_one_label),
        cmocka_unit_test(a_label_is_a_terminated_copy),
        cmocka_unit_test(a_hash_covers_every_byte_and_no_more),
        cmocka_unit_test(entries_with_one_hash_are_all_visited),
        cmocka_unit_test(a_reader_misses_nothing_while_the_table_grows),
        cmocka_unit_test(a_map_keeps_the_first_value_of_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
