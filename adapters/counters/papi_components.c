/* papi_vector and papi_array. */
#include "common/adapter.h"
#include "counters/papi_laps.h"
#include "counters/papi_plan.h"

#define ARRAY_SIZE 8

static struct tim_papi_values vector_values, array_values;

static const char *choose_events(struct timemory_component *component)
{
    struct tim_papi_values *values = component->data;
    const char *list = timemory_setting_get("PAPI_EVENTS");
    bool has_first = false;
    for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, name);) {
        unsigned place = 0;
        const char *problem = values == &array_values && values->count == ARRAY_SIZE
                                  ? "it takes eight events; papi_vector takes more"
                                  : tim_papi_values_add(values, name, &place);
        if (problem)
            tim_papi_complain("%s cannot count '%s': %s", component->name, name, problem);
        has_first |= !problem && place == 0;
    }
    if (values->count == 0)
        return "none of TIMEMORY_PAPI_EVENTS can be counted";
    if (tim_papi_plan.overflow && has_first)
        values->described[values->count++] =
            (struct timemory_value){ .name = "overflows", .reading = TIM_PAPI_OVERFLOWS };
    component->value_count = values->count;
    return NULL;
}

static const char *prepare(struct timemory_component *component)
{
    if (!tim_next_event_name(&(const char *){ timemory_setting_get("PAPI_EVENTS") },
                             (char[TIM_EVENT_NAME_SIZE]){ 0 }))
        return "it has no events; name some in TIMEMORY_PAPI_EVENTS";
    const char *problem = tim_papi_enter();
    if (!problem)
        problem = choose_events(component);
    else if (tim_is_on("PAPI_FAIL_ON_ERROR"))
        tim_papi_complain("%s", problem);
    tim_papi_leave();
    return problem;
}

const struct timemory_adapted tim_adapted_papi_vector = {
    TIM_PAPI_COMPONENT("papi_vector", &vector_values, tim_papi_look_for), prepare
};
const struct timemory_adapted tim_adapted_papi_array = {
    TIM_PAPI_COMPONENT("papi_array", &array_values, tim_papi_look_for), prepare
};
