#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "os/file.h"
#include "os/scratch.h"

static bool (*speaker)(void);

static bool speak_into_file(void)
{
    return dup2(tim_file_open("log", O_WRONLY | O_CREAT), STDERR_FILENO) >= 0 && speaker();
}

/* In a child, since the log remembers what a process has said. */
static const char *logged_by(bool (*speak)(void))
{
    static char text[8192];

    speaker = speak;
    assert_true(holds_in_child(speak_into_file));
    assert_true(tim_file_read_text("log", text, sizeof text) >= 0);
    return text;
}

static bool repeat(void)
{
    errno = EDOM;
    for (int i = 0; i < 2; i++) {
        tim_warn("bad %s", "a\nb\x1b[m");
        tim_inform("note");
    }
    return errno == EDOM;
}

static void a_warning_is_one_line_printed_once(void **state)
{
    (void) state;
    assert_string_equal(logged_by(repeat),
                        "timemory: bad a?b?[m\ntimemory: note\ntimemory: note\n");
}

static bool flood(void)
{
    for (int i = 1; i <= 1000; i++)
        tim_warn("number %d", i);
    return true;
}

static void a_flood_is_cut_off(void **state)
{
    (void) state;
    const char *last = strstr(logged_by(flood), "number 64\n");
    assert_non_null(last);
    assert_string_equal(last, "number 64\ntimemory: further warnings are not shown\n");
}

static bool ramble(void)
{
    tim_warn("%5000d", 1);
    return true;
}

static void a_long_message_is_cut(void **state)
{
    (void) state;
    const char *text = logged_by(ramble);
    assert_int_equal(strlen(text), 1024);
    assert_ptr_equal(strchr(text, '\n'), text + 1023);
}

static bool warn_after_stderr_was_reused(void)
{
    fclose(stderr);
    bool reused = open("log", O_WRONLY) == STDERR_FILENO;
    tim_warn("not for the host's file");
    return reused;
}

static void a_closed_stderr_is_left_alone(void **state)
{
    (void) state;
    assert_string_equal(logged_by(warn_after_stderr_was_reused), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_warning_is_one_line_printed_once),
        SCRATCH_TEST(a_flood_is_cut_off),
        SCRATCH_TEST(a_long_message_is_cut),
        SCRATCH_TEST(a_closed_stderr_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
