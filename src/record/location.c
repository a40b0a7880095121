#include "record/location.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/runner.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/process.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

static const char *pattern = "";
static char configured[PATH_MAX]; /* the pattern, filled in */
static char resolved[PATH_MAX];
static int unresolved; /* why, as a negative errno value */

static struct {
    uint32_t epoch; /* 0 if there is no claim */
    bool first;
    bool plain;
    struct tim_kept_file lock;
    struct tim_location_trace trace;
} claim;

static int fits(int length)
{
    return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int resolve(const char *folder, const char *new_pattern)
{
    /* A forked child fills in its own pid, but starts from where its parent did. */
    if (tim_fork_is_child() && configured[0] && !unresolved && strcmp(pattern, new_pattern) == 0) {
        size_t base = strlen(resolved) - strlen(configured);
        base = TIM_MIN(base, strlen(resolved)); /* the fork may have come between the two */
        return fits((int) base + snprintf(resolved + base, PATH_MAX - base, "%s", folder));
    }
    return tim_path_absolute(resolved, folder);
}

bool tim_location_follow_settings(void)
{
    char folder[PATH_MAX];
    int result = tim_output_folder(folder);
    if (strcmp(folder, configured) == 0)
        return false;
    const char *new_pattern = tim_setting_text(TIM_SETTING_OUTPUT_PATH);
    unresolved = result < 0 ? result : resolve(folder, new_pattern);
    pattern = new_pattern;
    memcpy(configured, folder, strlen(folder) + 1);
    if (unresolved)
        memcpy(resolved, folder, strlen(folder) + 1);
    return claim.epoch != tim_fork_epoch() || !tim_paths_meet(claim.trace.folder, resolved);
}

const char *tim_location_folder(void)
{
    return resolved;
}

const char *tim_location_short_folder(void)
{
    char now[PATH_MAX];
    return tim_path_absolute(now, configured) == 0 && strcmp(now, resolved) == 0 ? configured
                                                                                 : resolved;
}

int tim_location_run_folder(char path[PATH_MAX], const char *folder)
{
    return fits(snprintf(path, PATH_MAX, "%s/runs/%s", folder, tim_launch_run_id()));
}

int tim_location_profile_name(char path[PATH_MAX], const char *start, int n)
{
    char host[TIM_HOST_NAME_SIZE];
    tim_host_name(host);
    return fits(snprintf(path, PATH_MAX, "%s%s-%d-%d.tim", start, host, (int) getpid(), n));
}

/* Unrelated processes that are alive at the same time keep each other from the plain names by
 * locking a byte per prefix. Where locks do not work, the files are still replaced whole. */
static bool lock_plain_names(void)
{
    char path[PATH_MAX];
    if (tim_kept_fd(&claim.lock) < 0) {
        int fd = fits(snprintf(path, sizeof path, "%s/runs/.lock", resolved));
        fd = fd < 0 ? fd : tim_file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW);
        if (fd < 0)
            return true;
        tim_kept_adopt(&claim.lock, fd);
    }
    if (tim_output_prefix(path) < 0)
        return true;
    uint32_t byte = (uint32_t) tim_hash_text(path, strlen(path)) >> 1;
    bool taken = tim_file_try_lock(claim.lock.fd, byte) == -EAGAIN;
    tim_kept_close_if_scarce(&claim.lock);
    return !taken;
}

static int name_first_mark(char path[PATH_MAX], const char *folder)
{
    return fits(snprintf(path, PATH_MAX, "%s/runs/%s/.first", folder, tim_launch_run_id()));
}

/* Making the run's folder would not tell: a forked child may have, or this process before exec. */
static bool take_first_mark(void)
{
    char path[PATH_MAX];
    char own[TIM_HOST_NAME_SIZE + 16];
    tim_host_name(own);
    snprintf(own + strlen(own), sizeof own - strlen(own), " %d\n", (int) getpid());
    int fd = name_first_mark(path, resolved);
    fd = fd < 0 ? fd : tim_file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (fd >= 0) {
        tim_file_write(fd, own, strlen(own));
        tim_file_close(fd);
        claim.trace.made_first_mark = true;
    }
    char holder[sizeof own];
    return fd != -EEXIST ||
           (tim_file_read_text(path, holder, sizeof holder) > 0 && strcmp(holder, own) == 0);
}

static bool may_be_first_of_run(void)
{
    return !tim_fork_is_child() && tim_launch_rank() <= 0;
}

static bool is_first_of_run(void)
{
    /* Under `timemory run`, rank 0 may be a whole tree of processes. */
    bool needs_no_mark =
        !tim_launch_run_is_shared() || (tim_launch_rank() == 0 && !tim_runner_is_present());
    return may_be_first_of_run() && (needs_no_mark || take_first_mark());
}

int tim_location_claim(void)
{
    if (claim.epoch == tim_fork_epoch())
        return 0;
    char path[PATH_MAX];
    int made = unresolved ? unresolved : tim_location_run_folder(path, resolved);
    made = made < 0 ? made : tim_folder_create(path);
    if (made < 0)
        return made;
    if (!tim_runner_uses_folder(resolved) ||
        strcmp(tim_launch_run_id(), tim_setting_text(TIM_SETTING_RUN_ID)) != 0)
        tim_runner_note(TIM_NOTE_FOLDER, path);
    claim.trace.made_first_mark = false;
    claim.trace.made_runs = made > 1;
    claim.trace.made_folder = made > 2;
    memcpy(claim.trace.folder, resolved, strlen(resolved) + 1);
    claim.first = is_first_of_run();
    claim.plain = claim.first && lock_plain_names();
    claim.epoch = tim_fork_epoch();
    return 0;
}

bool tim_location_is_first_of_run(void)
{
    return claim.epoch == tim_fork_epoch() ? claim.first : may_be_first_of_run();
}

bool tim_location_has_plain_names(void)
{
    if (claim.epoch != tim_fork_epoch())
        return may_be_first_of_run();
    claim.plain = claim.plain && lock_plain_names();
    return claim.plain;
}

void tim_location_release(struct tim_location_trace *trace)
{
    *trace = claim.trace;
    if (claim.epoch != tim_fork_epoch())
        trace->folder[0] = '\0';
    tim_kept_close(&claim.lock);
    claim.epoch = 0;
}

void tim_location_clean(const struct tim_location_trace *trace)
{
    char path[PATH_MAX];
    if (!trace->folder[0])
        return;
    if (trace->made_first_mark && name_first_mark(path, trace->folder) == 0)
        tim_file_remove(path);
    if (tim_location_run_folder(path, trace->folder) < 0 || tim_folder_remove(path) < 0 ||
        !trace->made_runs ||
        fits(snprintf(path, sizeof path, "%s/runs/.lock", trace->folder)) < 0 ||
        tim_file_is_locked(path))
        return;
    tim_file_remove(path);
    *strrchr(path, '/') = '\0';
    if (tim_folder_remove(path) == 0 && trace->made_folder)
        tim_folder_remove(trace->folder);
}
