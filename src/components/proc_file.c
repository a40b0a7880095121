#include "components/proc_file.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/log.h"
#include "os/fork.h"
#include "os/syscall.h"
#include "settings/settings.h"
#include <timemory/component.h>

#define PATH_SIZE 48
/* The host may close our descriptor and get the same number for the same file, as for its own look
 * at /proc/self/statm. This flag tells ours apart: nobody else asks for it to read. */
#define OUR_MARK O_APPEND

static void path_of(const struct tim_proc_file *file, int64_t pid, const char *self,
                    char path[PATH_SIZE])
{
    if (pid)
        snprintf(path, PATH_SIZE, "/proc/%lld/%s", (long long) pid, file->name);
    else
        snprintf(path, PATH_SIZE, "/proc/%s/%s", self, file->name);
}

static bool is_still_ours(const struct tim_proc_file *file)
{
    int fd = tim_kept_fd(&file->kept);
    long flags = fd < 0 ? fd : TIM_SYSCALL(fcntl, fd, F_GETFL);
    return flags >= 0 && (flags & OUR_MARK);
}

static TIM_COLD int open_afresh(struct tim_proc_file *file, int64_t pid, const char *self)
{
    if (is_still_ours(file))
        tim_file_close(file->kept.fd);
    file->kept.fd = 0;
    char path[PATH_SIZE];
    path_of(file, pid, self, path);
    int fd = tim_file_open(path, O_RDONLY | OUR_MARK);
    if (fd < 0)
        return fd;
    tim_kept_adopt(&file->kept, fd);
    file->epoch = tim_fork_epoch();
    file->pid = pid;
    return 0;
}

static int parse_from_start(struct tim_proc_file *file, int64_t *readings)
{
    file->error = 0;
    file->offset = file->taken = file->filled = 0;
    int result = file->parse(file, readings);
    return file->error ? file->error : result;
}

static int read_locked(struct tim_proc_file *file, int64_t pid, int64_t *readings)
{
    bool usable = file->epoch == tim_fork_epoch() && file->pid == pid && is_still_ours(file);
    int result = usable ? 0 : open_afresh(file, pid, "self");
    if (result == 0)
        result = parse_from_start(file, readings);
    /* /proc/self is the main thread, which may have ended before the others. */
    if (result == -ESRCH && pid == 0 && open_afresh(file, pid, "thread-self") == 0)
        result = parse_from_start(file, readings);
    return result;
}

/* The kernel keeps one position and one buffer per open file, so interleaved readers would get
 * torn lines. With signals blocked, a handler can neither deadlock here nor jump out. */
static int read_alone(struct tim_proc_file *file, int64_t pid, int64_t *readings)
{
    sigset_t before;
    tim_signals_block(&before);
    int saved_errno = errno;
    int result = -EBUSY;
    if (!tim_must_not_wait)
        tim_mutex_lock(&file->mutex);
    if (!tim_must_not_wait || tim_mutex_try_lock(&file->mutex)) {
        result = read_locked(file, pid, readings);
        tim_mutex_unlock(&file->mutex);
    }
    errno = saved_errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

int tim_proc_read(struct tim_proc_file *file, int64_t *readings)
{
    int64_t pid = tim_setting_integer(TIM_SETTING_TARGET_PID);
    int result = read_alone(file, pid, readings);
    if (result < 0) {
        char path[PATH_SIZE];
        path_of(file, pid, "self", path);
        tim_warn("cannot read %s: %s; its components leave out the laps that this affects", path,
                 tim_error_text(result));
    }
    return result;
}

const char *tim_proc_unavailable(struct tim_proc_file *file)
{
    int64_t pid = tim_setting_integer(TIM_SETTING_TARGET_PID);
    int64_t readings[TIMEMORY_MAX_READINGS];
    int result = read_alone(file, pid, readings);
    if (result == 0)
        return NULL;
    char path[PATH_SIZE];
    char reason[160];
    path_of(file, pid, "self", path);
    snprintf(reason, sizeof reason, "cannot read %s: %s", path, tim_error_text(result));
    const char *kept = tim_copy_forever(reason);
    return kept ? kept : "cannot read its file in /proc";
}

const char *tim_proc_next_line(struct tim_proc_file *file)
{
    for (;;) {
        char *line = *file->text + file->taken;
        size_t left = file->filled - file->taken;
        char *end = memchr(line, '\n', left);
        if (end) {
            *end = '\0';
            file->taken += (size_t) (end - line) + 1;
            return line;
        }
        memmove(*file->text, line, left);
        long got = TIM_SYSCALL(pread64, file->kept.fd, *file->text + left,
                               sizeof *file->text - left, file->offset);
        if (got <= 0) {
            file->error = got == 0 && left > 0 ? -ENODATA : (int) got;
            return NULL;
        }
        file->offset += (size_t) got;
        file->taken = 0;
        file->filled = left + (size_t) got;
    }
}

bool tim_proc_numbers(const char *text, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        while (*text == ' ')
            text++;
        const char *start = text;
        uint64_t number = 0;
        for (; *text >= '0' && *text <= '9'; text++)
            number = number * 10 + (uint64_t) (*text - '0');
        if (text == start)
            return false;
        numbers[i] = (int64_t) (number & INT64_MAX);
    }
    return true;
}
