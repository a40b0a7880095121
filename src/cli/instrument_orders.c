/* Turns the options of `timemory-run` into the variables that the program's process reads. */
#include "cli/instrument.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <timemory/unstable.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/run.h"
#include "os/file.h"
#include "settings/settings.h"

static bool keep_absolute(char **place, const char *path)
{
    static struct tim_arena arena;

    char absolute[PATH_MAX];
    char *kept = access(path, R_OK) == 0 && realpath(path, absolute)
                     ? tim_arena_copy(&arena, absolute, strlen(absolute))
                     : NULL;
    *place = kept ? kept : *place;
    return kept != NULL;
}

/* In any case, as 3.3 finds `blas` in BLAS. */
static bool find_in(char **name, const char *folder)
{
    char path[PATH_MAX];
    DIR *entries = opendir(folder);
    bool is_found = false;
    for (struct dirent *entry; entries && !is_found && (entry = readdir(entries));)
        is_found = strcasecmp(entry->d_name, *name) == 0 &&
                   snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_MAX &&
                   keep_absolute(name, path);
    if (entries)
        closedir(entries);
    return is_found;
}

static bool find_collection(char **name, const tim_words *folders)
{
    bool is_found = keep_absolute(name, *name);
    for (size_t i = 0; !is_found && i < folders->count; i++)
        is_found = find_in(name, folders->items[i]);
    const char *variable = getenv("TIMEMORY_COLLECTION_PATH");
    char *copy = variable ? strdup(variable) : NULL;
    for (char *rest = copy, *folder; !is_found && (folder = strsep(&rest, ":"));)
        is_found = find_in(name, folder);
    free(copy);
    char start[8] = "";
    ssize_t length = is_found ? tim_file_read_text(*name, start, sizeof start) : 0;
    if (!is_found)
        tim_inform("cannot find the collection '%s' here, in -P or in TIMEMORY_COLLECTION_PATH",
                   *name);
    else if (length < 0)
        tim_inform("cannot read the collection '%s': %s", *name, tim_error_text((int) length));
    else if ((ssize_t) strlen(start) < length)
        tim_inform("the collection '%s' is not UTF-8 text; it may be UTF-16", *name);
    return is_found && (ssize_t) strlen(start) == length;
}

bool tim_instrument_find_files(struct tim_instrument *request)
{
    tim_words *collections = &request->values[TIM_OPTION_COLLECTIONS];
    for (size_t i = 0; i < collections->count; i++)
        if (!find_collection(&collections->items[i], &request->values[TIM_OPTION_COLLECTION_PATH]))
            return false;
    tim_words *libraries = &request->values[TIM_OPTION_LOAD];
    for (char **library = libraries->items;
         library && library < libraries->items + libraries->count; library++) {
        if (strchr(*library, '/') && !keep_absolute(library, *library)) {
            tim_inform("cannot find the library '%s'", *library);
            return false;
        }
    }
    return true;
}

/* Empty words are left out, and without any the variable is removed. */
static bool set_list(const char *variable, const tim_words *words, char separator, const char *more)
{
    unsetenv(variable);
    for (size_t i = 0; i <= words->count; i++) {
        const char *word = i < words->count ? words->items[i] : more;
        if (word && *word &&
            ((separator == '|' && !tim_check_regex(word)) ||
             !tim_run_extend_variable(variable, word, separator, false)))
            return false;
    }
    return true;
}

static bool set_size(const char *variable, const char *text)
{
    if (text && (text[strspn(text, "0123456789")] || strlen(text) > 18)) {
        tim_inform("'%s' is not a number of bytes", text);
        return false;
    }
    return tim_run_set_variable(variable, text ? text : "");
}

static bool set_flag(const char *variable, bool is_on)
{
    return tim_run_set_variable(variable, is_on ? "1" : "");
}

static bool set_selection(const struct tim_instrument *request)
{
    const tim_words *values = request->values;
    return set_list("TIMEMORY_FUNCTIONS", &values[TIM_OPTION_INCLUDE], '|',
                    getenv("TIMEMORY_REGEX_INCLUDE")) &&
           set_flag(TIMEMORY_ORDER_NAMED, getenv("TIMEMORY_FUNCTIONS")) &&
           setenv("TIMEMORY_FUNCTIONS", ".", 0) == 0 &&
           set_list("TIMEMORY_FUNCTIONS_EXCLUDE", &values[TIM_OPTION_EXCLUDE], '|',
                    getenv("TIMEMORY_REGEX_EXCLUDE")) &&
           set_list(TIMEMORY_ORDER_MODULES, &values[TIM_OPTION_MODULES], '|', NULL) &&
           set_list(TIMEMORY_ORDER_EXCLUDED_MODULES, &values[TIM_OPTION_EXCLUDED_MODULES], '|',
                    NULL) &&
           set_list(TIMEMORY_ORDER_COLLECTIONS, &values[TIM_OPTION_COLLECTIONS], '\n', NULL) &&
           set_size(TIMEMORY_ORDER_LEAST_SIZE,
                    tim_instrument_last(request, TIM_OPTION_LEAST_SIZE)) &&
           set_size(TIMEMORY_ORDER_LEAST_LOOP_SIZE,
                    tim_instrument_last(request, TIM_OPTION_LEAST_LOOP_SIZE)) &&
           set_flag(TIMEMORY_ORDER_DYNAMIC_CALLS, request->is_given[TIM_OPTION_DYNAMIC_CALLS]) &&
           set_flag(TIMEMORY_ORDER_STDLIB, request->is_given[TIM_OPTION_STDLIB]);
}

static bool set_own_variables(const tim_words *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        const char *equals = strchr(entries->items[i], '=');
        char *name =
            equals ? strndup(entries->items[i], (size_t) (equals - entries->items[i])) : NULL;
        bool is_set = name && setenv(name, equals + 1, 0) == 0;
        free(name);
        if (!is_set) {
            tim_inform("--env needs NAME=VALUE, not '%s'", entries->items[i]);
            return false;
        }
    }
    return true;
}

static bool is_chosen(enum tim_setting setting)
{
    return tim_setting_origin(setting) != TIM_FROM_DEFAULT;
}

/* The environment and the config files win over -d, whichever list they name. */
static bool set_mode(const struct tim_instrument *request)
{
    const char *mode = tim_instrument_last(request, TIM_OPTION_MODE);
    bool is_region = mode && strcmp(mode, "region") == 0;
    const tim_words *components = &request->values[TIM_OPTION_COMPONENTS];
    tim_settings_read_environment();
    return tim_run_set_variable(TIMEMORY_ORDER_MODE, is_region ? "region" : "trace") &&
           (!is_region || is_chosen(TIM_SETTING_BUDGET) ||
            tim_run_set_variable("TIMEMORY_BUDGET", "off")) &&
           (is_chosen(TIM_SETTING_COMPONENTS) || is_chosen(TIM_SETTING_GLOBAL_COMPONENTS) ||
            set_list("TIMEMORY_GLOBAL_COMPONENTS", components, ',',
                     components->count ? NULL : "wall_clock"));
}

static bool preload_entry_points(void)
{
    static const char name[] = "libtimemory-entry-points.so";
    char path[PATH_MAX + sizeof name];
    if (!tim_run_find_library(path))
        return false;
    memcpy(strrchr(path, '/') + 1, name, sizeof name);
    return tim_run_preload(path, true);
}

static bool set_libraries(const struct tim_instrument *request)
{
    const tim_words *values = request->values;
    for (size_t i = 0; i < values[TIM_OPTION_LOAD].count; i++) {
        const char *name = values[TIM_OPTION_LOAD].items[i];
        char library[PATH_MAX];
        snprintf(library, sizeof library, "%s%s", name,
                 strchr(name, '/') || strstr(name, ".so") ? "" : ".so");
        if (!tim_run_preload(library, false))
            return false;
    }
    return set_list(TIMEMORY_ORDER_INIT_FUNCTIONS, &values[TIM_OPTION_INIT_FUNCTIONS], '\n',
                    NULL) &&
           set_list(TIMEMORY_ORDER_FINI_FUNCTIONS, &values[TIM_OPTION_FINI_FUNCTIONS], '\n',
                    NULL) &&
           (!(values[TIM_OPTION_INIT_FUNCTIONS].count + values[TIM_OPTION_FINI_FUNCTIONS].count) ||
            preload_entry_points());
}

bool tim_instrument_set_environment(const struct tim_instrument *request)
{
    return set_own_variables(&request->values[TIM_OPTION_ENV]) && set_selection(request) &&
           set_mode(request) && set_libraries(request);
}
