#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "os/file.h"
#include "os/pages.h"
#include "os/scratch.h"

static int create(const char *path, const char *text)
{
    int fd = tim_file_open(path, O_RDWR | O_CREAT | O_TRUNC);
    assert_int_equal(tim_file_write(fd, text, strlen(text)), 0);
    return fd;
}

static const char *start_of(const char *path)
{
    static char text[6];

    tim_file_read_text(path, text, sizeof text);
    return text;
}

static void reading_stops_at_the_buffer_or_the_end(void **state)
{
    (void) state;
    int fd = create("file", "0123456789");
    char bytes[8];
    assert_int_equal(tim_file_read_at(fd, bytes, sizeof bytes, 7), 3);
    assert_memory_equal(bytes, "789", 3);
    assert_int_equal(tim_file_overwrite(fd, "ab", 2), 0);
    assert_int_equal(tim_file_size(fd), 10);
    assert_string_equal(start_of("file"), "ab234");
    assert_string_equal(start_of("missing"), "");
    assert_int_equal(tim_file_close(fd), 0);
}

static void failures_leave_errno_alone(void **state)
{
    (void) state;
    errno = EDOM;
    assert_int_equal(tim_file_open("missing", O_RDONLY), -ENOENT);
    assert_int_equal(tim_file_write(-1, "x", 1), -EBADF);
    assert_int_equal(tim_file_close(-1), -EBADF);
    assert_null(tim_pages_map_for_reading(-1, 1));
    assert_false(tim_folder_is_mappable("missing"));
    assert_int_equal(errno, EDOM);
    assert_string_equal(tim_error_text(-ENOENT), "No such file or directory");
}

static bool open_without_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    int fd = tim_file_open("file", O_WRONLY | O_CREAT);
    return fd > STDERR_FILENO && fcntl(fd, F_GETFD) == FD_CLOEXEC && fcntl(0, F_GETFD) < 0;
}

static void descriptors_avoid_the_standard_streams(void **state)
{
    (void) state;
    assert_true(holds_in_child(open_without_standard_streams));
}

static bool provoke_signals(void)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int ends[2];
    if (pipe(ends) != 0 || close(ends[0]) != 0 || tim_file_write(ends[1], "x", 1) != -EPIPE)
        return false;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, 4 });
    int fd = tim_file_open("file", O_WRONLY | O_CREAT);
    if (tim_file_write(fd, "too long", 8) != -EFBIG || tim_file_reserve(fd, 0, 4096) != -EFBIG)
        return false;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !sigismember(&blocked, SIGPIPE) && !sigismember(&blocked, SIGXFSZ);
}

static void a_closed_pipe_and_a_size_limit_are_only_errors(void **state)
{
    (void) state;
    assert_true(holds_in_child(provoke_signals));
}

static void a_full_nonblocking_pipe_is_waited_for(void **state)
{
    (void) state;
    static char bytes[1 << 20];

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        size_t total = 0;
        for (ssize_t got; (got = read(ends[0], bytes, 4096)) > 0;)
            total += (size_t) got;
        _exit(total != sizeof bytes);
    }
    int result = tim_file_write(ends[1], bytes, sizeof bytes);
    close(ends[0]);
    close(ends[1]);
    assert_true(child_succeeded(reader));
    assert_int_equal(result, 0);
}

static void *write_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    int fd = tim_file_open("file", O_WRONLY | O_CREAT);
    *(bool *) finished = tim_file_write(fd, "x", 1) == 0 && tim_file_close(fd) == 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return NULL;
}

static void no_call_is_a_cancellation_point(void **state)
{
    (void) state;
    bool finished = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, write_while_cancelled, &finished), 0);
    pthread_join(thread, NULL);
    assert_true(finished);
}

static void folders_are_made_with_their_parents(void **state)
{
    (void) state;
    assert_int_equal(tim_folder_create("a/b//c"), 3);
    assert_int_equal(tim_folder_create("a/b/c"), 0);
    assert_int_equal(tim_folder_create("d/e/"), 2);
    assert_int_equal(tim_folder_create(""), -ENOENT);
    tim_file_close(create("a/file", ""));
    assert_int_equal(tim_folder_create("a/file/x/y"), -ENOTDIR);
    assert_int_equal(tim_folder_remove("a/b"), -ENOTEMPTY);
    assert_int_equal(tim_folder_remove("a/b/c"), 0);
}

static void only_replace_overwrites(void **state)
{
    (void) state;
    tim_file_close(create("first", "one"));
    tim_file_close(create("second", "two"));
    assert_int_equal(tim_file_rename_new("first", "second"), -EEXIST);
    assert_string_equal(start_of("second"), "two");
    assert_int_equal(tim_file_rename_new("first", "third"), 0);
    assert_int_equal(tim_file_replace("third", "second"), 0);
    assert_string_equal(start_of("second"), "one");
    assert_int_equal(tim_file_remove("third"), -ENOENT);
}

static void stores_through_a_mapping_reach_the_file(void **state)
{
    (void) state;
    if (!tim_folder_is_mappable("."))
        skip();
    int fd = create("file", "");
    assert_int_equal(tim_file_reserve(fd, 0, 4096), 0);
    char *pages = tim_pages_map_for_writing(fd, 0, 4096);
    tim_pages_prefault(pages + 1, 100);
    memcpy(pages, "live", 5);
    assert_string_equal(start_of("file"), "live");
    tim_pages_free(pages, 4096);
    tim_file_close(fd);
}

static bool only_byte_one_is_taken(void)
{
    int fd = tim_file_open("file", O_RDWR);
    return tim_file_try_lock(fd, 1) == -EAGAIN && tim_file_try_lock(fd, 2) == 0;
}

static void a_lock_belongs_to_one_process(void **state)
{
    (void) state;
    int fd = create("file", "");
    assert_int_equal(tim_file_try_lock(fd, 1), 0);
    assert_true(holds_in_child(only_byte_one_is_taken));
    assert_int_equal(tim_file_try_lock(fd, 2), 0);
    tim_file_close(fd);
}

static void a_kept_descriptor_notices_that_the_host_took_it(void **state)
{
    (void) state;
    struct tim_kept_file kept = { 0 };
    assert_int_equal(tim_kept_fd(&kept), -EBADF);
    tim_kept_adopt(&kept, create("ours", ""));
    int number = tim_kept_fd(&kept);
    int hosts = create("hosts", "");
    assert_true(number > hosts);
    dup2(hosts, number);
    assert_int_equal(tim_kept_fd(&kept), -EBADF);
    tim_kept_close(&kept);
    assert_int_equal(close(number), 0);

    assert_int_equal(tim_kept_reopen(&kept, "hosts", O_RDONLY), -ESTALE);
    number = tim_kept_reopen(&kept, "ours", O_RDONLY);
    assert_true(number > 0 && tim_kept_fd(&kept) == number);
    tim_kept_close(&kept);
    assert_int_equal(tim_file_close(number), -EBADF);
    close(hosts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reading_stops_at_the_buffer_or_the_end),
        SCRATCH_TEST(failures_leave_errno_alone),
        SCRATCH_TEST(descriptors_avoid_the_standard_streams),
        SCRATCH_TEST(a_closed_pipe_and_a_size_limit_are_only_errors),
        SCRATCH_TEST(a_full_nonblocking_pipe_is_waited_for),
        SCRATCH_TEST(no_call_is_a_cancellation_point),
        SCRATCH_TEST(folders_are_made_with_their_parents),
        SCRATCH_TEST(only_replace_overwrites),
        SCRATCH_TEST(stores_through_a_mapping_reach_the_file),
        SCRATCH_TEST(a_lock_belongs_to_one_process),
        SCRATCH_TEST(a_kept_descriptor_notices_that_the_host_took_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
