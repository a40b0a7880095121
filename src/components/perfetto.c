/* It measures nothing. Its first use starts the timeline; see record/trace.h. */
#include "build_options.h"
#include "components/builtin.h"

static const char *unavailable(void)
{
    return TIM_USE_PERFETTO ? NULL : TIM_USE_PERFETTO_REASON;
}

const struct tim_plain_component tim_component_perfetto_trace = {
    .enumerator = TIMEMORY_PERFETTO_TRACE_idx,
    .name = "perfetto_trace",
    .aliases = "perfetto",
    .description = "Keeps a timeline, and writes it for Perfetto",
    .unavailable = unavailable,
};
