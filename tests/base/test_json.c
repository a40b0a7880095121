#include <endian.h>
#include <iconv.h>
#include <math.h>

#include "base/json.h"
#include "base/random.h"
#include "base/utf8.h"
#include "unit.h"

#define BAD TIM_UTF8_REPLACEMENT

static struct tim_emitter out;

static void start(void)
{
    assert_int_equal(tim_emit_to_descriptor(&out, -1), 0);
}

static void expect(const char *text)
{
    tim_emit_char(&out, '\0');
    assert_string_equal(out.buffer, text);
    tim_emit_close(&out);
}

static void strings_are_escaped(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        { "", "\"\"" },
        { "plain/~ text", "\"plain/~ text\"" },
        { "a\"b\\c", "\"a\\\"b\\\\c\"" },
        { "\n\t\x1b\x1f\x7f", "\"\\u000a\\u0009\\u001b\\u001f\\u007f\"" },
        { "\xc2\x9b", "\"\\u009b\"" },
        { "é€😀", "\"é€😀\"" },
        { "\x80x\xff", "\"" BAD "x" BAD "\"" },
        { "\xc0\xa2", "\"" BAD BAD "\"" },         /* an overlong quote */
        { "\xed\xa0\x80", "\"" BAD BAD BAD "\"" }, /* a surrogate */
        { "\xe2\x82\"", "\"" BAD BAD "\\\"\"" },   /* cut short by a quote */
    };
    for (size_t i = 0; i < TIM_COUNT_OF(cases); i++) {
        start();
        tim_json_string(&out, cases[i][0]);
        expect(cases[i][1]);
    }
}

static void escaping_obeys_the_length(void **state)
{
    (void) state;
    start();
    tim_json_escaped(&out, "a\0€", 4);
    expect("a\\u0000" BAD BAD);
}

static void other_values(void **state)
{
    (void) state;
    start();
    tim_json_unsigned(&out, UINT64_MAX);
    tim_json_signed(&out, INT64_MIN);
    tim_json_bool(&out, true);
    tim_json_real(&out, -2);
    tim_json_bool(&out, false);
    tim_json_real(&out, NAN);
    tim_json_real(&out, -INFINITY);
    expect("18446744073709551615-9223372036854775808true-2.0falsenullnull");
}

static void decoding_agrees_with_iconv(void **state)
{
    (void) state;
    iconv_t to_codes = iconv_open("UTF-32LE", "UTF-8");
    if (to_codes == (iconv_t) -1)
        skip();
    uint64_t seed = 1;
    for (unsigned start_bytes = 0; start_bytes < 4 << 16; start_bytes++) {
        uint64_t random = next_random(&seed);
        char text[] = { (char) start_bytes, (char) (start_bytes >> 8),
                        (char) (0x70 + random % 0x60), (char) (0x70 + (random >> 8) % 0x60) };
        size_t size = 1 + (start_bytes >> 16);
        uint32_t expected = 0;
        char *from = text;
        char *to = (char *) &expected;
        iconv(to_codes, &from, &(size_t){ size }, &to, &(size_t){ sizeof expected });

        uint32_t code;
        size_t length = tim_utf8_decode(text, size, &code);
        assert_int_equal(length, from - text);
        if (length > 0)
            assert_int_equal(code, le32toh(expected));
    }
    iconv_close(to_codes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_escaped),
        cmocka_unit_test(escaping_obeys_the_length),
        cmocka_unit_test(other_values),
        cmocka_unit_test(decoding_agrees_with_iconv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
