/* What the program inherits from `timemory run`: the library, one run id and one output folder. */
#include "cli/run.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/runner.h"
#include "build_options.h"
#include "cli/processes.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

/* The dynamic loader splits LD_PRELOAD at the first two and expands the third, with no escape. */
#define LOADER_SYNTAX " :$"

bool tim_run_set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) == 0)
        return true;
    tim_inform("cannot set %s: %s", name, tim_error_text(-errno));
    return false;
}

bool tim_run_extend_variable(const char *name, const char *value, char separator, bool in_front)
{
    const char *old = getenv(name);
    if (!old || !*old)
        return tim_run_set_variable(name, value);
    char *joined;
    if (asprintf(&joined, "%s%c%s", in_front ? value : old, separator, in_front ? old : value) <
        0) {
        tim_inform("cannot set %s: %s", name, tim_error_text(-ENOMEM));
        return false;
    }
    bool done = tim_run_set_variable(name, joined);
    free(joined);
    return done;
}

/* Replaces `library` with a link to it. The link stays, since processes may outlive the run. */
static bool link_under(const char *parent, char library[PATH_MAX])
{
    char link[PATH_MAX];
    char target[PATH_MAX];
    struct stat status;
    if (!parent || parent[0] != '/' || strpbrk(parent, LOADER_SYNTAX) ||
        strlen(parent) > PATH_MAX / 2)
        return false;
    int length = snprintf(link, sizeof link, "%s/timemory-%u", parent, (unsigned) geteuid());
    mkdir(link, 0755);
    /* Whoever can write there could put a library of their own into the program. */
    if (lstat(link, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH))
        return false;
    snprintf(link + length, sizeof link - (size_t) length, "/libtimemory-%016llx.so",
             (unsigned long long) tim_hash_text(library, strlen(library)));
    if ((symlink(library, link) != 0 && errno != EEXIST) || !realpath(link, target) ||
        strcmp(target, library) != 0)
        return false;
    memcpy(library, link, strlen(link) + 1);
    return true;
}

/* The library is the one that the command is linked to, which its run path finds beside it. */
bool tim_run_find_library(char library[PATH_MAX])
{
    Dl_info info;
    void *function = dlsym(RTLD_NEXT, "timemory_init_library");
    if (!function || !dladdr(function, &info) || !realpath(info.dli_fname, library)) {
        tim_inform("cannot find libtimemory.so%s", TIM_BUILD_SHARED_LIBS
                                                       ? ", which belongs to this command"
                                                       : ": " TIM_BUILD_SHARED_LIBS_REASON);
        return false;
    }
    return true;
}

bool tim_run_preload(char library[PATH_MAX], bool in_front)
{
    if (strpbrk(library, LOADER_SYNTAX) && !link_under(getenv("TMPDIR"), library) &&
        !link_under(P_tmpdir, library)) {
        tim_inform(
            "cannot preload '%s': the dynamic loader takes no path with a space, ':' or '$', "
            "and no link could be made; set TMPDIR to a folder without those",
            library);
        return false;
    }
    return tim_run_extend_variable("LD_PRELOAD", library, ':', in_front);
}

static bool preload_library(void)
{
    char library[PATH_MAX];
    /* AddressSanitizer stops a program unless it is loaded first, for fear of a library that
     * defines malloc. Ours does not. */
    return tim_run_find_library(library) && tim_run_preload(library, false) &&
           tim_run_extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0", ':', true);
}

/* Each rank has its own `timemory run`, and all must arrive at one id. Where the launcher gives no
 * name, the ranks of a node have at least their parent in common. */
static void name_parallel_launch(void)
{
    char boot[TIM_BOOT_ID_SIZE];
    char text[128];
    tim_boot_id(boot);
    snprintf(text, sizeof text, "%s %d %lld", boot, (int) getppid(),
             (long long) tim_process_status(getppid()).started_boottime_ns);
    char id[32];
    snprintf(id, sizeof id, "mpi-%016llx", (unsigned long long) tim_hash_text(text, strlen(text)));
    tim_setting_assign(TIM_SETTING_RUN_ID, TIM_FROM_PROGRAM, id);
}

/* -o is taken as it is typed; only the setting has placeholders. */
static int choose_output_folder(struct tim_run *run)
{
    char configured[PATH_MAX];
    int result = run->output ? 0 : tim_output_folder(configured);
    if (result == 0)
        result = tim_path_absolute(run->output_folder, run->output ? run->output : configured);
    for (size_t end = strlen(run->output_folder); end > 1 && run->output_folder[--end] == '/';)
        run->output_folder[end] = '\0';
    return result;
}

static int make_folders(struct tim_run *run)
{
    char host[TIM_HOST_NAME_SIZE];
    tim_host_name(host);
    if (snprintf(run->folder, PATH_MAX, "%s/runs/%s", run->output_folder, run->id) >=
            PATH_MAX - NAME_MAX ||
        snprintf(run->notes, PATH_MAX, "%s/" TIM_NOTES_PREFIX "%s-%d", run->folder, host,
                 (int) getpid()) >= PATH_MAX)
        return -ENAMETOOLONG;
    run->writes_files =
        tim_setting_flag(TIM_SETTING_FILE_OUTPUT) && tim_setting_flag(TIM_SETTING_ENABLED);
    if (!run->writes_files)
        return 0;
    run->new_folders = tim_folder_create(run->notes);
    return TIM_MIN(run->new_folders, 0);
}

void tim_run_remove_folders(const struct tim_run *run)
{
    char path[PATH_MAX];
    memcpy(path, run->notes, sizeof path);
    for (int i = 0; i < run->new_folders && tim_folder_remove(path) == 0; i++)
        *strrchr(path, '/') = '\0';
}

/* We must find it again, wherever the processes were when they started. */
static bool fix_live_path(void)
{
    char absolute[PATH_MAX];
    const char *path = tim_setting_text(TIM_SETTING_LIVE_PATH);
    return !*path || tim_path_absolute(absolute, path) < 0 ||
           tim_run_set_variable("TIMEMORY_LIVE_PATH", absolute);
}

bool tim_run_prepare_environment(struct tim_run *run)
{
    if (!run->target && !tim_run_has_other_libc(run->arguments[0]) && !preload_library())
        return false;
    tim_launch_set_command(INT_MAX, (const char *const *) run->arguments);
    if (tim_launch_rank() >= 0 && !tim_launch_run_is_shared())
        name_parallel_launch();
    run->id = tim_launch_run_id();
    int result = choose_output_folder(run);
    result = result < 0 ? result : make_folders(run);
    if (result < 0) {
        tim_inform("cannot use the output folder '%.800s': %s; name another with -o",
                   run->output ? run->output : run->output_folder, tim_error_text(result));
        return false;
    }
    char runner[PATH_MAX + 32];
    run->started_ns = tim_clock_ns(CLOCK_REALTIME);
    snprintf(runner, sizeof runner, "%lld:%s",
             run->delay_ns ? (long long) (run->started_ns + run->delay_ns) : 0, run->notes);
    return fix_live_path() && tim_run_set_variable("TIMEMORY_OUTPUT_PATH", run->output_folder) &&
           tim_run_set_variable("TIMEMORY_RUN_ID", run->id) &&
           tim_run_set_variable("TIMEMORY_COUT_OUTPUT", "off") &&
           tim_run_set_variable(TIM_RUNNER_VARIABLE, runner);
}
