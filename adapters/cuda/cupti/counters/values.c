#include "cuda/cupti/counters/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/cupti/counters/old_names.h"

#define LARGEST_WEIGHT 1000000
#define TOO_MANY "too many metrics are named"

static void lower(char copy[TIM_EVENT_NAME_SIZE], const char *name)
{
    snprintf(copy, TIM_EVENT_NAME_SIZE, "%s", name);
    for (char *at = copy; *at; at++)
        *at = (char) (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
}

/* The suffix says how the GPU's units are rolled up. Any further one makes a rate or a share. */
static void choose_rules(struct timemory_value *value, const char *metric)
{
    const char *suffix = strchrnul(metric, '.');
    value->merge = !strcmp(suffix, ".max")   ? TIMEMORY_MERGE_MAX
                   : !strcmp(suffix, ".min") ? TIMEMORY_MERGE_MIN
                                             : TIMEMORY_MERGE_SUM;
    bool is_amount =
        value->merge != TIMEMORY_MERGE_SUM || !strcmp(suffix, ".sum") || !strcmp(suffix, ".avg");
    value->rule = is_amount ? TIMEMORY_RULE_CHANGE : TIMEMORY_RULE_RATIO;
}

static void describe(struct timemory_value *value, const char *metric, const char *unit)
{
    value->type = TIMEMORY_TYPE_REAL;
    choose_rules(value, metric);
    value->quantity = !strcmp(unit, "byte")         ? TIMEMORY_QUANTITY_MEMORY
                      : !strcmp(unit, "nanosecond") ? TIMEMORY_QUANTITY_TIME
                                                    : TIMEMORY_QUANTITY_PLAIN;
    value->unit = value->quantity == TIMEMORY_QUANTITY_PLAIN ? unit : NULL;
}

/* Leaves the metric's whole name in `entry`. */
static const char *add_term(struct tim_gpu_values *values, char entry[TIM_EVENT_NAME_SIZE])
{
    struct tim_term term = { .value = values->count, .weight = 1, .is_optional = *entry == '?' };
    memmove(entry, entry + term.is_optional, strlen(entry + term.is_optional) + 1);
    char *weight = strchr(entry, '*');
    if (weight) {
        *weight = '\0';
        term.weight = (double) strtol(weight + 1, &weight, 10);
        if (term.weight < 1 || term.weight > LARGEST_WEIGHT || *weight)
            return "its weight is no whole number from 1 to 1000000";
    }
    char *unit = values->units[values->count];
    if (!tim_metric_look_up(entry, unit))
        return term.is_optional ? NULL
               : strstr(entry, "__")
                   ? "CUPTI has no such metric; 'timemory avail -H' lists them"
                   : "that is no metric of Nsight Compute, nor an older name that timemory can "
                     "translate; 'timemory avail -H' lists the metrics";
    if (values->term_count == TIM_MOST_TERMS || !(term.metric = strdup(entry)))
        return TOO_MANY;
    describe(&values->described[values->count], entry, unit);
    values->terms[values->term_count++] = term;
    return NULL;
}

static bool has_value(const struct tim_gpu_values *values, const char *name)
{
    for (unsigned i = 0; i < values->count; i++)
        if (strcmp(values->described[i].name, name) == 0)
            return true;
    return false;
}

bool tim_gpu_values_add_sum(struct tim_gpu_values *values, const char *name, const char *formula)
{
    unsigned first = values->term_count;
    const char *problem = values->count == TIM_MOST_EVENTS ? TOO_MANY : NULL;
    char entry[TIM_EVENT_NAME_SIZE], metric[TIM_EVENT_NAME_SIZE];
    lower(metric, name ? name : formula);
    while (!problem && tim_next_event_name(&formula, entry)) {
        lower(metric, entry);
        problem = add_term(values, metric);
    }
    if (!problem && values->term_count == first)
        problem = "CUPTI has no such metric";
    name = name ? name : metric;
    if (!problem && !has_value(values, name) &&
        (values->described[values->count].name = strdup(name))) {
        values->count++;
        return true;
    }
    if (problem)
        tim_recorder()->warn("%s cannot count '%s': %s", values->component->name, metric, problem);
    while (values->term_count > first)
        free(values->terms[--values->term_count].metric);
    return false;
}

void tim_gpu_values_add(struct tim_gpu_values *values, const char *name)
{
    char lowered[TIM_EVENT_NAME_SIZE];
    lower(lowered, name);
    const char *formula = tim_old_name_formula(lowered);
    if (!tim_gpu_values_add_sum(values, formula || strchr(name, '*') ? lowered : NULL,
                                formula ? formula : name))
        return;
    /* nvprof gave this one as a fraction. */
    if (strcmp(lowered, "achieved_occupancy") == 0) {
        values->terms[values->term_count - 1].weight = 0.01;
        values->described[values->count - 1].unit = NULL;
    }
}

static size_t place_of(const char *metric, const struct tim_chip *chip,
                       struct tim_metric_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (strcmp(plan->names[i], metric) == 0)
            return i;
    if (!tim_chip_has_metric(chip, metric))
        return TIM_ABSENT;
    plan->names[plan->count] = metric;
    return plan->count++;
}

void tim_gpu_values_place(struct tim_gpu_values *values, const struct tim_chip *chip,
                          struct tim_metric_plan *plan)
{
    struct tim_term *term = values->terms, *end = term + values->term_count;
    values->duration = TIM_ABSENT;
    for (unsigned value = 0; value < values->count; value++) {
        const char *missing = NULL, *first = term->metric;
        bool has_any = false;
        for (; term < end && term->value == value; term++) {
            term->place = place_of(term->metric, chip, plan);
            has_any |= term->place != TIM_ABSENT;
            if (term->place == TIM_ABSENT && !term->is_optional)
                missing = term->metric;
        }
        if (has_any && !missing && values->described[value].rule == TIMEMORY_RULE_RATIO) {
            values->duration = place_of(TIM_DURATION, chip, plan);
            missing = values->duration == TIM_ABSENT ? TIM_DURATION : NULL;
        }
        values->is_known[value] = has_any && !missing;
        if (!values->is_known[value])
            tim_recorder()->warn("%s cannot count '%s': this GPU, a %s, has no %s; 'timemory avail "
                                 "-H' lists its metrics",
                                 values->component->name, values->described[value].name, chip->name,
                                 missing ? missing : first);
    }
}

void tim_gpu_values_compute(const struct tim_gpu_values *values, const double *metrics,
                            union timemory_number *lap)
{
    for (unsigned value = 0; value < values->count; value++)
        lap[value].real = values->is_known[value] ? 0 : NAN;
    for (const struct tim_term *term = values->terms; term < values->terms + values->term_count;
         term++)
        if (term->place != TIM_ABSENT)
            lap[term->value].real += term->weight * metrics[term->place];
    /* Without any weight, a row's total would be 0 whatever its launches had. */
    double ns = values->duration == TIM_ABSENT ? 0 : metrics[values->duration];
    lap[values->count].real = ns > 1 ? ns : 1;
}
