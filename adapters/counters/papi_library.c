#include "counters/papi_library.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/basics.h"
#include "common/binding.h"
#include "counters/perf_open.h"

struct tim_papi tim_papi;

#define NEEDED(name) TIM_NEEDED(tim_papi, name),
#define FILES "libpapi.so:libpapi.so.7.2:libpapi.so.7.1:libpapi.so.7.0:libpapi.so.6.0"

static struct tim_binding binding = {
    .system = "PAPI",
    .files = FILES TIM_PAPI_FILE,
    .remedy = "install it (package libpapi-dev), or put its folder in LD_LIBRARY_PATH",
    TIM_SYMBOLS(TIM_PAPI_FUNCTIONS(NEEDED) TIM_OPTIONAL(tim_papi, pfm_get_os_event_encoding)),
};

const char *tim_papi_look_for(void)
{
    return tim_look_for(&binding);
}

const char *tim_papi_bind(void)
{
    return tim_bind(&binding);
}

static unsigned long thread_id(void)
{
    return (unsigned long) pthread_self();
}

const char *tim_papi_initialize(void)
{
    const char *problem = tim_papi_bind();
    if (problem || (problem = tim_perf_check_filter()))
        return problem;
    /* It accepts no release but its own. */
    int version = tim_papi.PAPI_get_opt(PAPI_LIB_VERSION, NULL) & ~0xffff;
    if (tim_papi.PAPI_is_initialized() == PAPI_NOT_INITED &&
        tim_papi.PAPI_library_init(version) != version)
        return "PAPI does not start; 'papi_component_avail' says why";
    tim_papi.PAPI_thread_init(thread_id);
    return NULL;
}

static bool happens_only_in_kernel(const char *name)
{
    static const char *const names[] = {
        "CONTEXT-SWITCHES",
        "CS",
        "PERF_COUNT_SW_CONTEXT_SWITCHES",
        "CPU-MIGRATIONS",
        "MIGRATIONS",
        "PERF_COUNT_SW_CPU_MIGRATIONS",
        "CGROUP-SWITCHES",
        "PERF_COUNT_SW_CGROUP_SWITCHES",
    };
    const char *unit = strcasestr(name, "perf::");
    name = unit ? unit + strlen("perf::") : name;
    size_t length = strcspn(name, ":");
    for (size_t i = 0; i < TIM_COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(name, names[i], length) == 0)
            return true;
    return false;
}

static bool asks_for_kernel(const char *name)
{
    const char *modifier = strcasestr(name, ":k");
    return modifier && (!modifier[2] || modifier[2] == ':' || strncmp(modifier + 2, "=1", 2) == 0);
}

const char *tim_papi_find(const char *name, union tim_papi_info *info)
{
    bool needs_kernel = happens_only_in_kernel(name) && !asks_for_kernel(name);
    if (needs_kernel && strrchr(name, ':') && strrchr(name, ':')[-1] != ':')
        return "it happens only in the kernel, and would read 0; leave out the modifiers";
    char spelling[TIM_EVENT_NAME_SIZE + 16];
    snprintf(spelling, sizeof spelling, "%s%s", name, needs_kernel ? ":u=1:k=1" : "");
    int code;
    if (tim_papi.PAPI_event_name_to_code(spelling, &code) != PAPI_OK ||
        tim_papi.PAPI_get_event_info(code, &info->event) != PAPI_OK)
        return strncmp(name, "sde:::", 6) == 0
                   ? "nothing has registered it; the program must do that before its first region"
                   : "PAPI has no event of this name here; 'timemory avail -H' lists them";
    info->event.event_code = (unsigned) code;
    snprintf(info->event.symbol, sizeof info->event.symbol, "%s", spelling);
    if (code & PAPI_PRESET_MASK && info->event.count == 0)
        return tim_perf_check_hardware()
                   ?: "PAPI does not define it for this processor; 'timemory avail -H' lists the "
                      "native events";
    return NULL;
}

int tim_papi_processor(void)
{
    return tim_papi.PAPI_get_component_index("perf_event");
}

const char *tim_papi_explain(int error, const PAPI_event_info_t *event)
{
    const char *problem = NULL;
    if (event->component_index == tim_papi_processor()) {
        problem = tim_perf_unavailable();
        if (!problem && error == PAPI_EPERM)
            problem = TIM_KERNEL_EVENT_FORBIDDEN;
        if (!problem && error == PAPI_ENOEVNT)
            problem = tim_perf_check_hardware();
    }
    return problem               ? problem
           : error == PAPI_EPERM ? "it is forbidden to this user; see PAPI's notes on its component"
           : error == PAPI_ECOUNT
               ? "too few counters or descriptors are free; name fewer events"
               : "PAPI cannot add it here; 'timemory avail -H' lists what it can";
}

void tim_papi_destroy_set(int *set)
{
    if (*set != PAPI_NULL) {
        tim_papi.PAPI_cleanup_eventset(*set);
        tim_papi.PAPI_destroy_eventset(set);
    }
    *set = PAPI_NULL;
}
