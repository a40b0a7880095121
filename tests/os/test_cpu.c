#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "os/cpu.h"
#include "os/pages.h"
#include "unit.h"

#define LONGEST 70

static void fill(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = (char) (1 + i * 37 % 255);
    text[length] = '\0';
}

/* Compares `text` with itself, with every shorter and longer text, and with one byte changed. */
static void check(char *text, size_t length, char margin)
{
    fill(text, length);
    assert_int_equal(tim_cpu_text_length(text), length);
    char padded[TIM_TEXT_MARGIN + LONGEST + 40 + TIM_TEXT_MARGIN];
    char *known = padded + TIM_TEXT_MARGIN;
    for (size_t other = 0; other < length + 40; other++) {
        memset(padded, margin, sizeof padded);
        fill(known, other);
        assert_int_equal(tim_cpu_text_equals(text, known, other, tim_text_mask(other)),
                         other == length);
    }
    fill(known, length);
    for (size_t at = 0; at < length; at++) {
        known[at] ^= 0x40;
        assert_false(tim_cpu_text_equals(text, known, length, tim_text_mask(length)));
        known[at] ^= 0x40;
    }
}

static void every_alignment_and_length(void **state)
{
    (void) state;
    _Alignas(16) char buffer[32 + LONGEST + 16];
    for (size_t offset = 0; offset < 32; offset++) {
        for (size_t length = 0; length <= LONGEST; length++) {
            for (char around = 0; around < 2; around++) {
                memset(buffer, around, sizeof buffer);
                check(buffer + offset, length, (char) (offset / 16));
            }
        }
    }
}

static void nothing_is_read_from_a_neighbouring_page(void **state)
{
    (void) state;
    size_t size = tim_page_size();
    char *pages = mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + size, size, PROT_READ | PROT_WRITE), 0);
    for (size_t length = 0; length <= LONGEST; length++) {
        check(pages + 2 * size - length - 1, length, 0);
        check(pages + size + length % 16, length, 0);
    }
    munmap(pages, 3 * size);
}

static void square_roots_match_libm(void **state)
{
    (void) state;
    for (int i = 0; i < 200; i++)
        assert_true(tim_cpu_sqrt(ldexp(i, i - 100)) == sqrt(ldexp(i, i - 100)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_alignment_and_length),
        cmocka_unit_test(nothing_is_read_from_a_neighbouring_page),
        cmocka_unit_test(square_roots_match_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
