#include <errno.h>
#include <glob.h>
#include <sys/resource.h>

#include "base/emit.h"
#include "base/random.h"
#include "os/file.h"
#include "os/scratch.h"

static void expect_file(const char *path, const char *expected)
{
    char text[16];
    assert_true(tim_file_read_text(path, text, sizeof text) >= 0);
    assert_string_equal(text, expected);
}

static bool no_draft_is_left(void)
{
    glob_t found;
    int result = glob(".timemory*", 0, NULL, &found);
    globfree(&found);
    return result == GLOB_NOMATCH;
}

static int write_file(const char *path, char byte, size_t times)
{
    struct tim_emitter out;
    int result = tim_emit_to_file(&out, path);
    if (result < 0)
        return result;
    tim_emit_repeat(&out, byte, times);
    return tim_emit_close(&out);
}

static void pieces_of_every_size_arrive_in_order(void **state)
{
    (void) state;
    static char expected[3 << 20];
    static char written[sizeof expected];

    struct tim_emitter out;
    assert_int_equal(tim_emit_to_file(&out, "new/folders/file"), 0);
    uint64_t seed = 1;
    size_t total = 0;
    for (unsigned piece = 0; total < sizeof expected / 2; piece++) {
        size_t size = next_random(&seed) % ((size_t) 1 << piece % 20);
        bool repeated = piece % 3 == 0;
        for (size_t i = 0; i < size; i++)
            expected[total + i] = (char) (repeated ? piece : piece + i % 251);
        if (repeated)
            tim_emit_repeat(&out, (char) piece, size);
        else
            tim_emit_bytes(&out, expected + total, size);
        total += size;
        assert_int_equal(out.flushed + (size_t) (out.at - out.buffer), total);
    }
    assert_int_equal(tim_emit_close(&out), 0);
    assert_int_equal(tim_file_read_text("new/folders/file", written, sizeof written), total);
    assert_memory_equal(written, expected, total);
}

static void a_file_is_replaced_only_when_closed(void **state)
{
    (void) state;
    assert_int_equal(write_file("file", 'o', 5), 0);
    struct tim_emitter out;
    assert_int_equal(tim_emit_to_file(&out, "file"), 0);
    tim_emit_text(&out, "new");
    tim_emit_flush(&out);
    expect_file("file", "ooooo");
    assert_false(no_draft_is_left());
    assert_int_equal(tim_emit_close(&out), 0);
    expect_file("file", "new");
    assert_true(no_draft_is_left());
}

static bool write_past_the_size_limit(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, 1000 });
    return write_file("file", 'x', 1 << 20) == -EFBIG;
}

static void a_failed_write_keeps_the_old_file(void **state)
{
    (void) state;
    assert_int_equal(write_file("file", 'o', 3), 0);
    assert_true(holds_in_child(write_past_the_size_limit));
    expect_file("file", "ooo");
    assert_true(no_draft_is_left());
}

static void obstacles_are_named(void **state)
{
    (void) state;
    assert_int_equal(write_file("folder/file", 'x', 1), 0);
    assert_int_equal(write_file("folder/file/below", 'x', 1), -ENOTDIR);
    assert_int_equal(write_file("folder", 'x', 1), -EISDIR);
    expect_file("folder/file", "x");
    assert_true(no_draft_is_left());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pieces_of_every_size_arrive_in_order),
        SCRATCH_TEST(a_file_is_replaced_only_when_closed),
        SCRATCH_TEST(a_failed_write_keeps_the_old_file),
        SCRATCH_TEST(obstacles_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
