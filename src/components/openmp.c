#include "components/openmp.h"

#include "components/builtin.h"

static void hold(struct timemory_instance *self, bool wanted)
{
    bool *is_held = self->state;
    if (*is_held != wanted && tim_openmp_hold)
        tim_openmp_hold(wanted ? 1 : -1);
    *is_held = wanted;
}

static void start(struct timemory_instance *self)
{
    hold(self, true);
}

static void stop(struct timemory_instance *self)
{
    hold(self, false);
}

const struct timemory_component tim_component_ompt_handle = {
    TIM_BUILTIN(TIMEMORY_OMPT_HANDLE_idx),
    .name = "ompt_handle",
    .description = "Turns the measuring of OpenMP constructs on",
    .aliases = "ompt openmp openmp_tools",
    .tags = "tpls::openmp category::external",
    .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = stop },
    .state_size = sizeof(bool),
    .destroy = stop,
};
