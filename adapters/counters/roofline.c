/* The cpu_roofline components: the counters of one mode, their weighted sum, and the time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/adapter.h"
#include "counters/papi_laps.h"
#include "counters/papi_plan.h"
#include "counters/perf_open.h"
#include "counters/roofline_mode.h"

#define DECLARE_INSTEAD "; or declare the work of your regions, as docs/roofline.md shows"
#define LARGEST_WEIGHT 1000000

struct roofline {
    struct tim_papi_values values;
    char label[64];
    char reason[768];
};

static struct roofline singles, doubles, both;

static const char *refuse(struct roofline *self, const char *event, const char *problem)
{
    snprintf(self->reason, sizeof self->reason, "it needs '%s': %s" DECLARE_INSTEAD, event,
             problem);
    return self->reason;
}

static const char *unavailable(void)
{
    const char *problem = tim_papi_look_for();
    if (!problem && !*timemory_setting_get("ROOFLINE_EVENTS_CPU"))
        problem = tim_perf_check_hardware();
    static char *reason;
    char *text, *earlier = NULL;
    if (!problem || asprintf(&text, "%s" DECLARE_INSTEAD, problem) < 0)
        return problem;
    if (__atomic_compare_exchange_n(&reason, &earlier, text, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return text;
    free(text);
    return earlier;
}

/* A sum that lacks a term would be wrong, so each is needed. */
static const char *add_term(struct roofline *self, const char *event, int64_t weight)
{
    unsigned place;
    const char *problem = tim_papi_values_add(&self->values, event, &place);
    if (problem)
        return refuse(self, event, problem);
    self->values.weights[place] += weight;
    return NULL;
}

/* The entries <sum>=EVENT or <sum>=EVENT*WEIGHT of the setting. */
static const char *add_chosen_terms(struct roofline *self, const char *sum)
{
    const char *list = timemory_setting_get("ROOFLINE_EVENTS_CPU"), *problem = NULL;
    for (char entry[TIM_EVENT_NAME_SIZE]; !problem && tim_next_event_name(&list, entry);) {
        char *rest = entry;
        if (strcmp(strsep(&rest, "="), sum) != 0 || !rest)
            continue;
        const char *event = strsep(&rest, "*");
        long weight = rest ? strtol(rest, &rest, 10) : 1;
        problem = weight < 1 || weight > LARGEST_WEIGHT || (rest && *rest)
                      ? refuse(self, event, "its weight is no whole number from 1 to 1000000")
                      : add_term(self, event, weight);
    }
    return problem;
}

static const char *add_operations(struct roofline *self)
{
    const char *problem = self == &doubles ? NULL : add_term(self, "PAPI_SP_OPS", 1);
    return problem || self == &singles ? problem : add_term(self, "PAPI_DP_OPS", 1);
}

static const char *add_bytes(struct roofline *self)
{
    int64_t size = self == &singles ? sizeof(float) : sizeof(double);
    if (!add_term(self, "PAPI_LD_INS", size) && !add_term(self, "PAPI_SR_INS", size))
        return NULL;
    memset(self->values.weights, 0, sizeof self->values.weights);
    return add_term(self, "PAPI_LST_INS", size);
}

static void add_extra_events(struct roofline *self, const char *component)
{
    const char *list = timemory_setting_get("ROOFLINE_EVENTS_CPU");
    for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, name);) {
        if (tim_roofline_is_term(name))
            continue;
        const char *problem = tim_papi_values_add(&self->values, name, &(unsigned){ 0 });
        if (problem)
            tim_papi_complain("%s cannot count '%s': %s", component, name, problem);
    }
}

static const char *choose_events(struct roofline *self, const char *component, bool is_bytes)
{
    struct tim_papi_values *values = &self->values;
    const char *sum = is_bytes ? "bytes" : "operations";
    const char *problem = add_chosen_terms(self, sum);
    bool uses_presets = !problem && values->count == 0;
    if (uses_presets)
        problem = is_bytes ? add_bytes(self) : add_operations(self);
    if (problem)
        return problem;
    add_extra_events(self, component);
    if (uses_presets && is_bytes) { /* 3.3 has these too; they come if there is room */
        tim_papi_values_add(values, "PAPI_LST_INS", &(unsigned){ 0 });
        tim_papi_values_add(values, "PAPI_TOT_INS", &(unsigned){ 0 });
    }
    values->described[values->count] = (struct timemory_value){
        .name = sum, .quantity = is_bytes ? TIMEMORY_QUANTITY_MEMORY : TIMEMORY_QUANTITY_PLAIN
    };
    values->described[values->count + 1] =
        (struct timemory_value){ .name = "runtime", .quantity = TIMEMORY_QUANTITY_TIME };
    values->count += 2;
    values->is_roofline = true;
    return NULL;
}

static const char *prepare(struct timemory_component *component)
{
    struct roofline *self = component->data == &singles.values   ? &singles
                            : component->data == &doubles.values ? &doubles
                                                                 : &both;
    bool is_bytes = tim_roofline_counts_bytes("ROOFLINE_MODE_CPU");
    const char *problem = tim_papi_enter();
    problem =
        problem ? refuse(self, "PAPI", problem) : choose_events(self, component->name, is_bytes);
    if (problem && tim_is_on("PAPI_FAIL_ON_ERROR"))
        tim_papi_complain("%s: %s", component->name, problem);
    tim_papi_leave();
    if (problem)
        return problem;

    bool names_types = tim_is_on("ROOFLINE_TYPE_LABELS") || tim_is_on("ROOFLINE_TYPE_LABELS_CPU");
    snprintf(self->label, sizeof self->label, "cpu_roofline_%s%s%s",
             names_types && self != &doubles ? "float_" : "",
             names_types && self != &singles ? "double_" : "", is_bytes ? "ai" : "op");
    component->label = self->label;
    component->value_count = self->values.count;
    return NULL;
}

const struct timemory_adapted tim_adapted_roofline = {
    TIM_PAPI_COMPONENT("cpu_roofline_flops", &both.values, unavailable), prepare
};
const struct timemory_adapted tim_adapted_roofline_single = {
    TIM_PAPI_COMPONENT("cpu_roofline_sp_flops", &singles.values, unavailable), prepare
};
const struct timemory_adapted tim_adapted_roofline_double = {
    TIM_PAPI_COMPONENT("cpu_roofline_dp_flops", &doubles.values, unavailable), prepare
};
