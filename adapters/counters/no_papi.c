/* The components of PAPI, in a build without its header. */
#include "common/adapter.h"
#include "counters/command_papi.h"

static const char *unavailable(void)
{
    return TIM_NO_PAPI;
}

static const char *no_roofline(void)
{
    return TIM_NO_PAPI "; or declare the work of your regions, as docs/roofline.md shows";
}

const struct timemory_adapted tim_adapted_papi_vector = {
    .component = { .name = "papi_vector", .unavailable = unavailable }
};
const struct timemory_adapted tim_adapted_papi_array = {
    .component = { .name = "papi_array", .unavailable = unavailable }
};
const struct timemory_adapted tim_adapted_roofline = {
    .component = { .name = "cpu_roofline_flops", .unavailable = no_roofline }
};
const struct timemory_adapted tim_adapted_roofline_single = {
    .component = { .name = "cpu_roofline_sp_flops", .unavailable = no_roofline }
};
const struct timemory_adapted tim_adapted_roofline_double = {
    .component = { .name = "cpu_roofline_dp_flops", .unavailable = no_roofline }
};
