#include "record/backing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/pages.h"
#include "profile/profile.h"
#include "record/location.h"
#include "settings/launch.h"
#include "settings/settings.h"

#define MOST_NAMES 100000

static struct {
    uint32_t epoch;
    struct tim_kept_file file;
    size_t size;
    bool growing;
    bool in_place; /* the mapped file is in the run's folder */
    bool checkpoints;
    char start[PATH_MAX];             /* of the mapped file's name, up to the host */
    char mapped[PATH_MAX];            /* empty if there is no such file */
    char destination[PATH_MAX];       /* empty until it is needed */
    struct tim_location_trace former; /* an earlier output folder that the mapped file is in */
} backing;

static void forget_parent(void)
{
    if (backing.epoch == tim_fork_epoch())
        return;
    tim_kept_close(&backing.file);
    backing.growing = backing.in_place = backing.checkpoints = false;
    backing.mapped[0] = backing.destination[0] = backing.former.folder[0] = '\0';
    backing.epoch = tim_fork_epoch();
}

static int start_in_run_folder(char start[PATH_MAX], const char *folder)
{
    int result = tim_location_run_folder(start, folder);
    size_t length = strlen(start);
    if (result < 0 || length + 2 > PATH_MAX)
        return -ENAMETOOLONG;
    memcpy(start + length, "/", 2);
    return 0;
}

/* The first free name. If `from` is not NULL, that file takes it. */
static int take_name(char name[PATH_MAX], const char *start, const char *from)
{
    int result = -EEXIST;
    for (int n = 0; n < MOST_NAMES && result == -EEXIST; n++) {
        result = tim_location_profile_name(name, start, n);
        if (result == 0)
            result = from ? tim_file_rename_new(from, name) : tim_file_exists(name) ? -EEXIST : 0;
    }
    return result;
}

static int map_segment(int fd, size_t size, void **segment)
{
    int result = fd < 0 ? fd : tim_file_reserve(fd, backing.size, size);
    *segment = result < 0 ? NULL : tim_pages_map_for_writing(fd, backing.size, size);
    if (!*segment)
        return result < 0 ? result : -ENOMEM;
    backing.size += size;
    return 0;
}

static int create_at_start(size_t size, void **segment)
{
    backing.size = 0;
    int fd = tim_file_open_draft(backing.start, backing.mapped);
    int result = map_segment(fd, size, segment);
    if (result == 0) {
        tim_kept_adopt(&backing.file, fd);
        tim_kept_close_if_scarce(&backing.file);
        backing.growing = true;
        return 0;
    }
    if (fd >= 0) {
        tim_file_close(fd);
        tim_file_remove(backing.mapped);
    }
    backing.mapped[0] = '\0';
    return result;
}

static int create_under(const char *folder, size_t size, void **segment)
{
    int result = start_in_run_folder(backing.start, folder);
    result = result < 0 ? result : tim_folder_create(backing.start);
    if (result < 0)
        return result;
    return tim_folder_is_mappable(backing.start) ? create_at_start(size, segment) : -EOPNOTSUPP;
}

static int create_in_live_path(size_t size, void **segment)
{
    const char *setting = tim_setting_text(TIM_SETTING_LIVE_PATH);
    char folder[PATH_MAX];
    int result = tim_path_absolute(folder, setting);
    result = result < 0 ? result : create_under(folder, size, segment);
    if (result < 0)
        tim_warn("TIMEMORY_LIVE_PATH: cannot map a profile in '%s': %s", setting,
                 tim_error_text(result));
    return result;
}

void *tim_backing_create(size_t size)
{
    forget_parent();
    if (!tim_setting_flag(TIM_SETTING_FILE_OUTPUT))
        return NULL;
    int result = tim_location_claim();
    if (!tim_setting_flag(TIM_SETTING_LIVE))
        return NULL;

    void *segment = NULL;
    backing.checkpoints = result == 0;
    if (tim_setting_text(TIM_SETTING_LIVE_PATH)[0] && create_in_live_path(size, &segment) == 0)
        return segment;
    result = result < 0 ? result : create_under(tim_location_folder(), size, &segment);
    if (result == -EOPNOTSUPP) {
        /* Checkpoints do not need this file, so it is no loss worth a warning. */
        snprintf(backing.start, PATH_MAX, TIM_NODE_LOCAL_FOLDER "/timemory-%s-",
                 tim_launch_run_id());
        if (tim_folder_is_mappable(TIM_NODE_LOCAL_FOLDER))
            create_at_start(size, &segment);
        return segment;
    }
    backing.checkpoints = false;
    backing.in_place = result == 0;
    if (result < 0)
        tim_warn("cannot create a profile in '%.800s': %s; it stays in memory until the end",
                 tim_location_folder(), tim_error_text(result));
    return segment;
}

static int rename_mapped(const char *start)
{
    char name[PATH_MAX];
    int result = take_name(name, start, backing.mapped);
    if (result == 0)
        memcpy(backing.mapped, name, strlen(name) + 1);
    return result;
}

/* Two paths may lead to one folder. A copy beside the mapped file would count every lap twice. */
static bool is_in_run_folder(void)
{
    char path[PATH_MAX];
    if (!backing.mapped[0] || tim_location_run_folder(path, tim_location_folder()) < 0)
        return false;
    size_t length = strlen(path);
    snprintf(path + length, PATH_MAX - length, "%s", strrchr(backing.mapped, '/'));
    return tim_kept_is_at(&backing.file, path);
}

void tim_backing_publish(void)
{
    if (backing.mapped[0] && rename_mapped(backing.start) < 0) {
        backing.in_place = false;
    } else if (backing.checkpoints && is_in_run_folder()) {
        backing.in_place = true;
        backing.checkpoints = false;
    }
}

void *tim_backing_extend(size_t size)
{
    if (!backing.growing)
        return NULL;
    int fd = tim_kept_fd(&backing.file);
    void *segment;
    int result = map_segment(fd >= 0 ? fd : tim_kept_reopen(&backing.file, backing.mapped, O_RDWR),
                             size, &segment);
    tim_kept_close_if_scarce(&backing.file);
    backing.growing = result == 0 || result == -ENOMEM;
    if (!backing.growing)
        tim_warn("cannot extend '%s': %s; new rows stay in memory until the end", backing.mapped,
                 tim_error_text(result));
    return segment;
}

bool tim_backing_is_in_place(void)
{
    return backing.in_place;
}

bool tim_backing_is_still_in_place(void)
{
    return backing.in_place && tim_kept_is_at(&backing.file, backing.mapped);
}

bool tim_backing_needs_checkpoints(void)
{
    return backing.checkpoints;
}

static int move_into_run_folder(void)
{
    char start[PATH_MAX];
    int result = start_in_run_folder(start, tim_location_folder());
    return result < 0 ? result : rename_mapped(start);
}

void tim_backing_move(void)
{
    forget_parent();
    struct tim_location_trace old;
    tim_location_release(&old);
    if (!backing.in_place && backing.destination[0])
        tim_file_remove(backing.destination);
    backing.destination[0] = '\0';

    /* A mapping cannot follow to another file system, so it stays and is copied from. */
    bool claimed = tim_setting_flag(TIM_SETTING_FILE_OUTPUT) && tim_location_claim() == 0;
    bool was_in_place = backing.in_place;
    backing.in_place =
        claimed && (is_in_run_folder() || (was_in_place && move_into_run_folder() == 0));
    backing.checkpoints = claimed && !backing.in_place && tim_setting_flag(TIM_SETTING_LIVE);
    if (was_in_place && !backing.in_place)
        backing.former = old;
    tim_location_clean(&old);
}

int tim_backing_destination(char path[PATH_MAX])
{
    forget_parent();
    int result = tim_location_claim();
    if (result == 0 && !backing.in_place && !backing.destination[0]) {
        result = start_in_run_folder(path, tim_location_folder());
        result = result < 0 ? result : take_name(backing.destination, path, NULL);
    }
    if (result < 0) {
        backing.destination[0] = '\0';
        return result;
    }
    const char *name = backing.in_place ? backing.mapped : backing.destination;
    memcpy(path, name, strlen(name) + 1);
    return 0;
}

bool tim_backing_keep_copy(const char *path)
{
    if (strcmp(path, backing.in_place ? backing.mapped : backing.destination) == 0)
        return true;
    tim_file_remove(path);
    return false;
}

void tim_backing_close(void)
{
    tim_kept_close(&backing.file);
    backing.growing = false;
}

void tim_backing_retire(void)
{
    if (backing.in_place || !backing.mapped[0])
        return;
    /* If somebody removed the mapped file, the compact profile may have taken its name. */
    if (tim_kept_is_at(&backing.file, backing.mapped))
        tim_file_remove(backing.mapped);
    tim_location_clean(&backing.former);
    *strrchr(backing.mapped, '/') = '\0';
    if (strcmp(backing.mapped, TIM_NODE_LOCAL_FOLDER) != 0)
        tim_folder_remove(backing.mapped);
    backing.mapped[0] = '\0';
}

void tim_backing_discard(void)
{
    forget_parent();
    if (backing.mapped[0] && backing.in_place)
        tim_file_remove(backing.mapped);
    if (backing.destination[0])
        tim_file_remove(backing.destination);
    tim_backing_retire();
    struct tim_location_trace trace;
    tim_location_release(&trace);
    tim_location_clean(&trace);
}
