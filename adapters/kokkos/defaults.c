/* kp_timemory.so and kp_timemory_filter.so: 3.3's Kokkos tools. They differ from libtimemory only
 * in their defaults. Kokkos finds the callbacks there, since dlsym searches what a library needs.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <timemory/settings.h>
#include <timemory/unstable.h>

#include "../common/basics.h"

static bool is_on(const char *value)
{
    static const char *const off[] = { "", "0", "off", "false", "no", "n", "f" };
    for (size_t i = 0; value && i < TIM_COUNT_OF(off); i++)
        if (strcasecmp(value, off[i]) == 0)
            return false;
    return value != NULL;
}

__attribute__((constructor)) static void set_defaults(void)
{
    const struct timemory_unstable *core = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    if (!core)
        return;
    core->add_default_members("user_kokkosp_bundle", "peak_rss");
    if (is_on(getenv("KOKKOS_ROOFLINE")))
        core->add_default_members("user_kokkosp_bundle", "cpu_roofline_flops gpu_roofline_flops");
    const char *events = getenv("PAPI_EVENTS");
    if (events && *events) {
        timemory_setting_set("PAPI_EVENTS", events);
        core->add_default_members("user_kokkosp_bundle", "papi_vector");
    }
#ifdef FILTERS
    const char *pattern = getenv("KOKKOS_PROFILE_REGEX");
    timemory_setting_set("KOKKOS_FILTER", pattern && *pattern ? pattern : "^[A-Za-z]");
#endif
}
