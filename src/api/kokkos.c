/* The callbacks of Kokkos Tools, which Kokkos looks up in the library that its variables name.
 * They use only the public interface, since another copy of the library may be the one recording.
 */
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/gotcha.h>
#include <timemory/settings.h>
#include <timemory/timemory.h>
#include <timemory/unstable.h>

#include "api/kokkos_regions.h"
#include "base/log.h"
#include "base/runner.h"
#include "os/compiler.h"

#define HIGHEST_DEVICE_IN_LABELS 65535
/* Kokkos makes these only because a tool is there, on both sides of each kernel. */
#define FENCE_FOR_TOOLS "Kokkos::Tools::invoke_kokkosp_callback"
#define JOIN(...) tim_kokkos_join((const char *[]){ __VA_ARGS__, NULL })

#define CALLBACK(name, parameters)                  \
    TIMEMORY_EXPORT void kokkosp_##name parameters; \
    void kokkosp_##name parameters

struct space {
    char name[64];
};

static regex_t filter;
static bool has_filter;
static bool logs;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void log_callback(const char *callback, const char *subject)
{
    if (logs)
        tim_inform("%s %.800s", callback, or_empty(subject));
}

static bool is_selected(const char *name)
{
    if (!has_filter)
        return true;
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    bool matches = regexec(&filter, or_empty(name), 0, NULL, 0) == 0;
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return matches;
}

static void follow_settings(void)
{
    logs = strcmp(timemory_setting_get("KOKKOS_KERNEL_LOGGER"), "true") == 0;
    const char *pattern = timemory_setting_get("KOKKOS_FILTER");
    timemory_gotcha_suppress(true);
    if (has_filter)
        regfree(&filter);
    has_filter = *pattern && regcomp(&filter, pattern, REG_EXTENDED | REG_NOSUB) == 0;
    timemory_gotcha_suppress(false);
    if (*pattern && !has_filter)
        tim_warn("the Kokkos filter '%.200s' is not a regular expression; all is measured",
                 pattern);
}

CALLBACK(init_library, (int sequence, uint64_t version, uint32_t device_count, void *devices))
{
    (void) sequence, (void) version, (void) device_count, (void) devices;
    const struct timemory_unstable *core = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    /* 3.3's defaults, unless the program or the command has set timemory up. */
    if (!timemory_library_is_initialized() && !getenv(TIM_RUNNER_VARIABLE)) {
        timemory_setting_set("OUTPUT_PATH", "timemory-kokkosp-output");
        timemory_setting_set("TIME_OUTPUT", "on");
        timemory_setting_set("COUT_OUTPUT", "off");
        timemory_setting_set("ADD_SECONDARY", "off");
    }
    cxx_timemory_enabled(); /* starts the recorder, and leaves initializing to the program */
    if (core)
        core->add_default_members("user_kokkosp_bundle", "wall_clock");
    follow_settings();
    log_callback(__func__, NULL);
}

/* The program may have markers after this, so the reports wait for its exit. */
CALLBACK(finalize_library, (void) )
{
    log_callback(__func__, NULL);
    tim_kokkos_end_all();
}

CALLBACK(parse_args, (int argc, char **argv))
{
    /* Kokkos frees what its array points to, so that must stay whole. */
    char **copy = argc > 1 ? calloc((size_t) argc + 1, sizeof *copy) : NULL;
    if (!copy)
        return;
    memcpy(copy, argv, (size_t) argc * sizeof *copy);
    timemory_settings_parse_arguments(&argc, copy);
    for (int i = 1; i < argc; i++)
        tim_warn("'%.200s' in Kokkos's tool arguments is no --timemory-<setting>", copy[i]);
    free(copy);
    follow_settings();
}

CALLBACK(print_help, (char *program))
{
    printf("Usage: %s --kokkos-tools-args=\"--timemory-<setting>=VALUE ...\"\n"
           "'timemory avail --settings' lists the settings, and 'timemory avail' what\n"
           "--timemory-kokkos-components can measure.\n",
           or_empty(program));
}

CALLBACK(declare_metadata, (const char *key, const char *value))
{
    log_callback(__func__, key);
    timemory_metadata_set_text(or_empty(key), or_empty(value));
}

CALLBACK(profile_event, (const char *name))
{
    log_callback(__func__, name);
}

static const char *kernel_label(const char *name, uint32_t device)
{
    if (device > HIGHEST_DEVICE_IN_LABELS)
        return JOIN("kokkos/", name);
    char digits[sizeof "65535"] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char) ('0' + device % 10);
    while (device /= 10);
    return JOIN("kokkos/dev", first, "/", name);
}

/* Kernels nest on each thread, so their ids need not differ. */
static void begin_kernel(const char *callback, const char *name, uint32_t device, uint64_t *id)
{
    log_callback(callback, name);
    name = or_empty(name);
    bool is_wanted =
        strncmp(name, FENCE_FOR_TOOLS, strlen(FENCE_FOR_TOOLS)) != 0 && is_selected(name);
    *id = 0;
    tim_kokkos_begin(TIM_KOKKOS_KERNEL, 0, is_wanted ? kernel_label(name, device) : NULL);
}

#define KERNEL(kind)                                                          \
    CALLBACK(begin_##kind, (const char *name, uint32_t device, uint64_t *id)) \
    {                                                                         \
        begin_kernel(__func__, name, device, id);                             \
    }                                                                         \
    CALLBACK(end_##kind, (uint64_t id))                                       \
    {                                                                         \
        tim_kokkos_end(TIM_KOKKOS_KERNEL, id);                                \
        log_callback(__func__, NULL);                                         \
    }

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)
KERNEL(fence)

CALLBACK(push_profile_region, (const char *name))
{
    log_callback(__func__, name);
    tim_kokkos_begin(TIM_KOKKOS_REGION, 0, is_selected(name) ? or_empty(name) : NULL);
}

CALLBACK(pop_profile_region, (void) )
{
    if (!tim_kokkos_end(TIM_KOKKOS_REGION, 0))
        tim_warn("Kokkos popped a region on a thread that had none open");
    log_callback(__func__, NULL);
}

CALLBACK(create_profile_section, (const char *name, uint32_t *id))
{
    log_callback(__func__, name);
    *id = tim_kokkos_section_create(is_selected(name) ? JOIN("kokkos/", or_empty(name)) : NULL);
}

CALLBACK(start_profile_section, (uint32_t id))
{
    log_callback(__func__, NULL);
    tim_kokkos_section_start(id);
}

CALLBACK(stop_profile_section, (uint32_t id))
{
    tim_kokkos_section_stop(id);
    log_callback(__func__, NULL);
}

CALLBACK(destroy_profile_section, (uint32_t id))
{
    tim_kokkos_section_destroy(id);
    log_callback(__func__, NULL);
}

/* Kokkos leaves a name of 63 bytes or more unterminated. */
static const char *name_of(struct space *space)
{
    space->name[sizeof space->name - 1] = '\0';
    return space->name;
}

static void charge(const char *callback, const char *label, uint64_t size)
{
    log_callback(callback, label);
    const struct timemory_unstable *core = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    if (core && label)
        core->charge(TIMEMORY_AMOUNT_KOKKOS_MEMORY, label, NULL, (int64_t) size);
}

CALLBACK(allocate_data, (struct space space, const char *name, const void *block, uint64_t size))
{
    (void) block;
    charge(__func__, JOIN("kokkos/allocate/", name_of(&space), "/", or_empty(name)), size);
}

CALLBACK(deallocate_data, (struct space space, const char *name, const void *block, uint64_t size))
{
    (void) block;
    charge(__func__, JOIN("kokkos/deallocate/", name_of(&space), "/", or_empty(name)), size);
}

CALLBACK(begin_deep_copy,
         (struct space to_space, const char *to_name, const void *to, struct space from_space,
          const char *from_name, const void *from, uint64_t size))
{
    (void) to, (void) from;
    const char *label = JOIN("kokkos/deep_copy/", name_of(&to_space), "=", or_empty(to_name), "/",
                             name_of(&from_space), "=", or_empty(from_name));
    charge(__func__, label, size);
    tim_kokkos_begin(TIM_KOKKOS_COPY, 0, label);
}

CALLBACK(end_deep_copy, (void) )
{
    tim_kokkos_end(TIM_KOKKOS_COPY, 0);
    log_callback(__func__, NULL);
}
