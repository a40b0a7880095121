#include "cli/report_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/file.h"
#include "report/views.h"
#include "settings/paths.h"
#include "settings/settings.h"
#include "settings/user_metadata.h"

static bool has_runs(const char *folder)
{
    char runs[PATH_MAX];
    struct stat status;
    return snprintf(runs, sizeof runs, "%s/runs", folder) < PATH_MAX && stat(runs, &status) == 0 &&
           S_ISDIR(status.st_mode);
}

/* `input` is the folder itself, or its runs, runs/<run> or runs/<run>/<file>. */
static bool find_output_folder(char folder[PATH_MAX], const char *input)
{
    if (has_runs(input))
        return snprintf(folder, PATH_MAX, "%s", input) < PATH_MAX;
    char *slash = realpath(input, folder);
    for (int level = 0; level < 3 && slash && (slash = strrchr(folder, '/')); level++) {
        *slash = '\0';
        if (strcmp(slash + 1, "runs") == 0)
            return true;
    }
    return false;
}

static void set_text(const char *key, const char *text)
{
    tim_user_metadata_set(key, TIM_TYPE_TEXT, (struct tim_setting_value){ .text = text });
}

/* The rest of metadata.json describes this command and this machine, and must say so. */
static void describe_job(const struct tim_process *first)
{
    struct tm launch;
    char text[48];
    tim_clock_local(first->started_ns, &launch);
    snprintf(text, sizeof text, "%02d/%02d/%02d", launch.tm_mon + 1, launch.tm_mday,
             launch.tm_year % 100);
    set_text("LAUNCH_DATE", text);
    strftime(text, sizeof text, "%H:%M", &launch);
    set_text("LAUNCH_TIME", text);
    set_text("WRITTEN_BY", "timemory report --write-files; the machine, settings and environment "
                           "are that command's");
}

bool tim_report_write_files(const struct tim_profile *profile, const char *input,
                            const char *folder)
{
    char found[PATH_MAX];
    if (!*folder && !find_output_folder(found, input)) {
        tim_inform("%s is not in an output folder; name one, as in --write-files=FOLDER", input);
        return false;
    }
    folder = *folder ? folder : found;
    tim_settings_read_environment();
    if (!tim_setting_flag(TIM_SETTING_FILE_OUTPUT)) {
        tim_inform("--write-files: TIMEMORY_FILE_OUTPUT is off");
        return false;
    }
    char prefix[PATH_MAX];
    char lock[PATH_MAX];
    if (tim_output_prefix(prefix) < 0 ||
        snprintf(lock, sizeof lock, "%s/runs/.lock", folder) >= PATH_MAX) {
        tim_inform("--write-files: the path is too long");
        return false;
    }
    describe_job(profile->processes.items);
    struct tim_views_request request = { .folder = folder,
                                         .prefix = prefix,
                                         .shares_folder = tim_file_is_locked(lock),
                                         .components = true,
                                         .stdout_fd = -1 };
    if (tim_views_write(profile, &request) < 0)
        return false;
    tim_inform("wrote the files to '%s'%s", folder,
               request.shares_folder ? ", with -<pid> in their names: a job is using it" : "");
    return true;
}
