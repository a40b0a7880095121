#include "cuda/cupti/counters/stalls.h"

#include <strings.h>

#include "common/basics.h"
#include "counters/event_list.h"

#define PREFIX "smsp__pcsamp_warps_issue_stalled_"
/* Of a reason's samples, those in which no other warp issued an instruction either. */
#define IDLE "_not_issued"
#define BOTH(name) name, name IDLE
#define NAMES TIM_COUNT_OF(names)

static const char *const names[] = {
    BOTH("selected"),
    BOTH("not_selected"),
    BOTH("barrier"),
    BOTH("branch_resolving"),
    BOTH("dispatch_stall"),
    BOTH("drain"),
    BOTH("imc_miss"),
    BOTH("lg_throttle"),
    BOTH("long_scoreboard"),
    BOTH("math_pipe_throttle"),
    BOTH("membar"),
    BOTH("mio_throttle"),
    BOTH("misc"),
    BOTH("no_instructions"),
    BOTH("short_scoreboard"),
    BOTH("sleeping"),
    BOTH("tex_throttle"),
    BOTH("wait"),
    BOTH("warpgroup_arrive"),
};

static struct timemory_value values[NAMES + 3] = { { .name = "samples" } };
static unsigned count = 1, other;

static const char *without_prefix(const char *name)
{
    return name + (strncasecmp(name, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0);
}

static unsigned value_of(const char *name)
{
    for (unsigned value = 1; value < count; value++)
        if (strcmp(values[value].name, name) == 0)
            return value;
    return 0;
}

static void choose(const char *name)
{
    for (size_t i = 0; i < NAMES; i++) {
        if (strcasecmp(names[i], without_prefix(name)) == 0) {
            if (!value_of(names[i]))
                values[count++].name = names[i];
            return;
        }
    }
    tim_recorder()->warn("cupti_pcsampling knows no reason for stalling '%s'; see "
                         "docs/gpu-counters.md",
                         name);
}

void tim_stalls_choose(struct timemory_component *component)
{
    const char *list = timemory_setting_get("CUPTI_PCSAMPLING_STALL_REASONS");
    for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, name);)
        choose(name);
    for (size_t i = count == 1 ? 0 : NAMES; i < NAMES; i += 2)
        choose(names[i]);
    values[other = count++].name = "other";
    values[count++].name = "dropped";
    component->values = values;
    component->value_count = count;
}

struct tim_stall tim_stall_named(const char *name)
{
    const char *reason = without_prefix(name);
    if (reason == name)
        return (struct tim_stall){ 0 };
    bool is_sample = !strstr(reason, IDLE);
    unsigned value = value_of(reason);
    return (struct tim_stall){ is_sample, value || !is_sample ? value : other };
}
