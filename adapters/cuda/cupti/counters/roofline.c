/* The gpu_roofline components: the kernels' operations or bytes, and their time. */
#include <stdio.h>

#include "counters/roofline_mode.h"
#include "cuda/cupti/counters/old_names.h"
#include "cuda/cupti/counters/ranges.h"

#define FORMULA_SIZE 4096

struct roofline {
    struct tim_range_user ranges;
    char label[64];
};

static struct roofline halves, singles, doubles, all;

/* The terms of the setting's entries <name>=METRIC*WEIGHT if it has any, or else the usual ones. */
static bool add_sum(struct roofline *self, const char *name, const char *usual)
{
    char formula[FORMULA_SIZE] = "";
    const char *list = timemory_setting_get("ROOFLINE_EVENTS_GPU");
    for (char entry[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, entry);) {
        char *term = entry;
        size_t length = strlen(formula);
        if (strcmp(strsep(&term, "="), name) == 0 && term &&
            snprintf(formula + length, FORMULA_SIZE - length, "%s ", term) >=
                (int) (FORMULA_SIZE - length))
            return false;
    }
    return tim_gpu_values_add_sum(&self->ranges.values, name, *formula ? formula : usual);
}

static const char *operations_of(const struct roofline *self)
{
    return self == &halves    ? TIM_HALF_OPERATIONS
           : self == &singles ? TIM_SINGLE_OPERATIONS
           : self == &doubles ? TIM_DOUBLE_OPERATIONS
                              : TIM_HALF_OPERATIONS TIM_SINGLE_OPERATIONS TIM_DOUBLE_OPERATIONS;
}

static bool add_sums(struct roofline *self, bool is_bytes)
{
    bool of_instructions = tim_is_on("INSTRUCTION_ROOFLINE");
    bool has_work =
        is_bytes
            ? add_sum(self, "bytes", "dram__bytes.sum") &&
                  (!of_instructions || add_sum(self, "transactions", "dram__sectors.sum"))
            : add_sum(self, "operations", operations_of(self)) &&
                  (!of_instructions || add_sum(self, "instructions", "smsp__inst_executed.sum"));
    if (has_work && !is_bytes)
        self->ranges.values.described[0].unit = NULL;
    /* CUPTI takes this in one pass of the replay, and not in those whose code it has patched. */
    return has_work && tim_gpu_values_add_sum(&self->ranges.values, "runtime", TIM_DURATION);
}

static const char *prepare(struct timemory_component *component)
{
    struct roofline *self = component->data;
    const char *problem = tim_ranges_prepare(component);
    if (problem)
        return problem;
    bool is_bytes = tim_roofline_counts_bytes("ROOFLINE_MODE_GPU");
    if (!add_sums(self, is_bytes))
        return "its sum would lack a term; see TIMEMORY_ROOFLINE_EVENTS_GPU";
    const char *list = timemory_setting_get("ROOFLINE_EVENTS_GPU");
    for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, name);)
        if (!tim_roofline_is_term(name))
            tim_gpu_values_add(&self->ranges.values, name);

    static bool has_first; /* whose files a second must not replace */
    bool names_types = __atomic_exchange_n(&has_first, true, __ATOMIC_RELAXED) ||
                       tim_is_on("ROOFLINE_TYPE_LABELS") || tim_is_on("ROOFLINE_TYPE_LABELS_GPU");
    snprintf(self->label, sizeof self->label, "gpu_roofline_%s%s%s%s",
             names_types && (self == &halves || self == &all) ? "half_" : "",
             names_types && (self == &singles || self == &all) ? "float_" : "",
             names_types && (self == &doubles || self == &all) ? "double_" : "",
             is_bytes ? "activity" : "counters");
    component->label = self->label;
    return tim_ranges_join(component);
}

const struct timemory_adapted tim_adapted_gpu_roofline = {
    TIM_PROFILER_COMPONENT("gpu_roofline_flops", &all, TIMEMORY_HIDE_SELF), prepare
};
const struct timemory_adapted tim_adapted_gpu_roofline_half = {
    TIM_PROFILER_COMPONENT("gpu_roofline_hp_flops", &halves, TIMEMORY_HIDE_SELF), prepare
};
const struct timemory_adapted tim_adapted_gpu_roofline_single = {
    TIM_PROFILER_COMPONENT("gpu_roofline_sp_flops", &singles, TIMEMORY_HIDE_SELF), prepare
};
const struct timemory_adapted tim_adapted_gpu_roofline_double = {
    TIM_PROFILER_COMPONENT("gpu_roofline_dp_flops", &doubles, TIMEMORY_HIDE_SELF), prepare
};
