#include <string.h>

#include "base/md5.h"
#include "os/compiler.h"
#include "unit.h"

static void suite_of_rfc_1321_in_any_two_parts(void **state)
{
    (void) state;
    static const char *const suite[][2] = {
        { "", "d41d8cd98f00b204e9800998ecf8427e" },
        { "a", "0cc175b9c0f1b6a831c399e269772661" },
        { "abc", "900150983cd24fb0d6963f7d28e17f72" },
        { "message digest", "f96b697d7cb7938d525a2f31aaf161d0" },
        { "abcdefghijklmnopqrstuvwxyz", "c3fcd3d76192e4007dfb496cca67e13b" },
        { "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
          "d174ab98d277d9f5a5611c2c9f419d9f" },
        { "12345678901234567890123456789012345678901234567890123456789012345678901234567890",
          "57edf4a22be3c955ac49da2e2107b67a" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(suite); i++) {
        const char *text = suite[i][0];
        for (size_t cut = 0; cut <= strlen(text); cut++) {
            struct tim_md5 md5;
            char digest[TIM_MD5_TEXT_SIZE];
            tim_md5_start(&md5);
            tim_md5_add(&md5, text, cut);
            tim_md5_add(&md5, text + cut, strlen(text) - cut);
            tim_md5_finish(&md5, digest);
            assert_string_equal(digest, suite[i][1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suite_of_rfc_1321_in_any_two_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
