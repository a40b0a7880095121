#include "record/location.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/process.h"
#include "settings/launch.h"
#include "settings/paths.h"

static char configured[PATH_MAX];
static char resolved[PATH_MAX];

static struct {
    uint32_t epoch; /* 0 if there is no claim */
    bool plain;
    struct tim_kept_file lock;
    struct tim_location_trace trace;
} claim;

static int fits(int length)
{
    return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

bool tim_location_follow_settings(void)
{
    char folder[PATH_MAX];
    if (tim_output_folder(folder) < 0)
        folder[0] = '\0';
    if (strcmp(folder, configured) == 0)
        return false;
    memcpy(configured, folder, strlen(folder) + 1);
    if (!folder[0] || tim_path_absolute(resolved, folder) < 0)
        resolved[0] = '\0';
    return true;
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
    return tim_file_try_lock(claim.lock.fd, byte) != -EAGAIN;
}

static bool is_first_of_run(bool made_run_folder)
{
    if (tim_fork_is_child())
        return false;
    if (tim_launch_rank() >= 0)
        return tim_launch_rank() == 0;
    return made_run_folder || !tim_launch_run_is_shared();
}

int tim_location_claim(void)
{
    if (claim.epoch == tim_fork_epoch()) {
        claim.plain = claim.plain && lock_plain_names();
        return 0;
    }
    char path[PATH_MAX];
    if (!resolved[0] || tim_location_run_folder(path, resolved) < 0)
        return -ENAMETOOLONG;
    int made = tim_folder_create(path);
    if (made < 0)
        return made;
    claim.trace.made_runs = made > 1;
    claim.trace.made_folder = made > 2;
    memcpy(claim.trace.folder, resolved, strlen(resolved) + 1);
    claim.plain = is_first_of_run(made > 0) && lock_plain_names();
    claim.epoch = tim_fork_epoch();
    return 0;
}

bool tim_location_has_plain_names(void)
{
    return claim.epoch == tim_fork_epoch() ? claim.plain : is_first_of_run(true);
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
    if (!trace->folder[0] || tim_location_run_folder(path, trace->folder) < 0 ||
        tim_folder_remove(path) < 0 || !trace->made_runs ||
        fits(snprintf(path, sizeof path, "%s/runs/.lock", trace->folder)) < 0)
        return;
    tim_file_remove(path);
    *strrchr(path, '/') = '\0';
    if (tim_folder_remove(path) == 0 && trace->made_folder)
        tim_folder_remove(trace->folder);
}
