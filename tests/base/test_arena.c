#include <string.h>

#include "base/arena.h"
#include "base/random.h"
#include "os/compiler.h"
#include "unit.h"

static bool is_filled(const char *bytes, size_t size, char byte)
{
    return bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void blocks_are_zeroed_aligned_and_apart(void **state)
{
    (void) state;
    struct tim_arena arena = { 0 };
    char *blocks[500];
    size_t sizes[TIM_COUNT_OF(blocks)];
    uint64_t seed = 1;
    for (size_t i = 0; i < TIM_COUNT_OF(blocks); i++) {
        sizes[i] = i == 100 ? 5 << 20 : (1 + next_random(&seed) % 300) << i % 7;
        blocks[i] = tim_arena_allocate(&arena, sizes[i]);
        assert_int_equal((uintptr_t) blocks[i] % (sizes[i] % TIM_CACHE_LINE ? 16 : TIM_CACHE_LINE),
                         0);
        assert_true(is_filled(blocks[i], sizes[i], 0));
        memset(blocks[i], (char) (i | 1), sizes[i]);
    }
    for (size_t i = 0; i < TIM_COUNT_OF(blocks); i++)
        assert_true(is_filled(blocks[i], sizes[i], (char) (i | 1)));
    tim_arena_free(&arena);
    assert_int_equal(arena.size, 0);
    assert_string_equal(tim_arena_copy(&arena, "again and more", 5), "again");
    tim_arena_free(&arena);
}

static void impossible_sizes_fail_and_harm_nothing(void **state)
{
    (void) state;
    struct tim_arena arena = { 0 };
    const char *text = tim_arena_copy(&arena, "kept", 4);
    assert_null(tim_arena_allocate(&arena, SIZE_MAX / 4));
    assert_null(tim_arena_allocate(&arena, SIZE_MAX - 8));
    assert_string_equal(tim_arena_copy(&arena, "next", 4), "next");
    assert_string_equal(text, "kept");
    tim_arena_free(&arena);
}

static void lasting_copies_are_copies(void **state)
{
    (void) state;
    char text[] = "first";
    const char *copy = tim_copy_forever(text);
    text[0] = 'w';
    assert_string_equal(copy, "first");
}

static void an_array_keeps_its_items_through_many_moves(void **state)
{
    (void) state;
    TIM_ARRAY(size_t) array = { 0 };
    for (size_t i = 1; i <= 1 << 19; i++) {
        size_t *item = TIM_ARRAY_APPEND(array);
        assert_true(item && *item == 0);
        if (item)
            *item = i;
    }
    assert_false(TIM_ARRAY_RESERVE(array, SIZE_MAX / 64));
    assert_int_equal(array.count, 1 << 19);
    for (size_t i = 0; i < array.count; i++)
        assert_int_equal(array.items[i], i + 1);
    TIM_ARRAY_FREE(array);
    assert_true(!array.items && array.count == 0 && array.bytes == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_zeroed_aligned_and_apart),
        cmocka_unit_test(impossible_sizes_fail_and_harm_nothing),
        cmocka_unit_test(lasting_copies_are_copies),
        cmocka_unit_test(an_array_keeps_its_items_through_many_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
