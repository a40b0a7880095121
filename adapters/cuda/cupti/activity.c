#include "cuda/cupti/activity.h"

#include "cuda/cupti/records.h"
#include "cuda/cupti/session.h"

static struct part {
    const char *name;
    unsigned groups;
    bool is_started;
} parts[TIM_PARTS] = {
    [TIM_PART_TIMES] = { "cupti_activity", .groups = TIM_KERNELS | TIM_TRANSFERS },
    [TIM_PART_BYTES] = { "cupti_bytes", .groups = TIM_TRANSFERS },
    [TIM_PART_CALLS] = { "cupti_api", .groups = TIM_HOST_CALLS },
};
static int holders;

bool tim_activity_is_wanted(void)
{
    return __atomic_load_n(&holders, __ATOMIC_RELAXED) > 0;
}

TIMEMORY_VISIBLE void timemory_gpu_hold(int change);

void timemory_gpu_hold(int change)
{
    __atomic_add_fetch(&holders, change, __ATOMIC_RELAXED);
}

static const char *start_part(struct part *part, bool is_named)
{
    struct tim_activity_part started = { .number = (int) (part - parts) };
    tim_activity_kinds(part->groups, is_named, started.kinds);
    if (!started.kinds[0] || __atomic_exchange_n(&part->is_started, true, __ATOMIC_RELAXED))
        return NULL;
    started.component = timemory_component_find(part->name);
    /* Asking also has its description filled in. */
    const char *reason = timemory_component_unavailable(started.component);
    return reason ? reason : tim_records_start(&started);
}

static const char *prepare_all(struct timemory_component *component)
{
    (void) component;
    const char *reason = NULL;
    for (int i = 0; i < TIM_PARTS && !reason; i++)
        reason = start_part(&parts[i], false);
    return reason;
}

static const char *prepare_one(struct timemory_component *component)
{
    return start_part(component->data, true);
}

static void hold(struct timemory_instance *self, bool is_wanted)
{
    bool *is_held = self->state;
    if (*is_held != is_wanted)
        timemory_gpu_hold(is_wanted ? 1 : -1);
    *is_held = is_wanted;
}

static void start(struct timemory_instance *self)
{
    hold(self, true);
}

static void stop(struct timemory_instance *self)
{
    hold(self, false);
}

static const struct timemory_value duration = { .quantity = TIMEMORY_QUANTITY_TIME };
static const struct timemory_value size = { .quantity = TIMEMORY_QUANTITY_MEMORY };

#define COMPONENT(name_, part, value)                                                          \
    {                                                                                          \
        .name = (name_), .flags = TIMEMORY_CHARGED_LATE, .values = &(value), .value_count = 1, \
        .unavailable = tim_cupti_unavailable,                                                  \
        .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = stop },                    \
        .state_size = sizeof(bool), .destroy = stop, .data = &parts[part]                      \
    }

const struct timemory_adapted tim_adapted_cupti_activity = {
    COMPONENT("cupti_activity", TIM_PART_TIMES, duration),
    prepare_all,
};

const struct timemory_adapted tim_adapted_cupti_bytes = {
    COMPONENT("cupti_bytes", TIM_PART_BYTES, size),
    prepare_one,
};

const struct timemory_adapted tim_adapted_cupti_api = {
    COMPONENT("cupti_api", TIM_PART_CALLS, duration),
    prepare_one,
};
