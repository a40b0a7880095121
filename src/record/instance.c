#include "record/instance.h"

#include <errno.h>

#include <timemory/unstable.h>

#include "base/log.h"
#include "base/merge_rule.h"
#include "os/file.h"
#include "record/host_call.h"
#include "record/pool.h"
#include "record/ticks.h"
#include "settings/units.h"

static const struct tim_arguments no_arguments;

static void *carve(char **at, size_t size)
{
    *at += size;
    return *at - size;
}

struct tim_instance *tim_instance_create(const struct timemory_component *component,
                                         struct tim_meter *meter, const char *label, uint32_t scope)
{
    /* At least one, for the hook whose author forgot to describe its value. */
    size_t numbers = TIM_MAX(component->value_count, 1) * sizeof(union timemory_number);
    size_t sums = component->value_count * sizeof(struct tim_sums);
    size_t readings = component->read ? component->reading_count * sizeof(int64_t) : numbers;
    size_t state_at = sizeof(struct tim_instance) + 3 * numbers + sums + 2 * readings;
    if (component->state_size)
        state_at = TIM_ROUND_UP(state_at, TIM_CACHE_LINE);
    struct tim_instance *instance = tim_pool_take(state_at + component->state_size);
    if (!instance) {
        tim_warn("out of memory; component '%s' misses a lap", component->name);
        return NULL;
    }
    char *at = (char *) (instance + 1);
    instance->shown.component = component;
    instance->shown.state = component->state_size ? (char *) instance + state_at : NULL;
    instance->shown.label = label;
    instance->shown.scope = scope;
    instance->shown.value = carve(&at, numbers);
    instance->shown.total = instance->totals = carve(&at, numbers);
    instance->shown.result = carve(&at, numbers);
    instance->sums = carve(&at, sums);
    instance->start = carve(&at, readings);
    instance->stop = carve(&at, readings);
    instance->meter = meter;
    instance->size = (uint32_t) (state_at + component->state_size);
    instance->first_cell = TIM_NO_CELL;
    tim_instance_call(instance, component->create, no_arguments);
    instance->takes_rows = true;
    return instance;
}

void tim_instance_destroy(struct tim_instance *instance)
{
    instance->takes_rows = false;
    tim_instance_call(instance, instance->shown.component->destroy, no_arguments);
    tim_pool_give(instance, instance->size);
}

static void zero_values(const struct tim_instance *instance, union timemory_number *numbers)
{
    for (uint32_t i = 0; i < instance->shown.component->value_count; i++)
        numbers[i].integer = 0;
}

void tim_instance_reset(struct tim_instance *instance)
{
    if (!instance->shown.running)
        zero_values(instance, instance->shown.value);
    zero_values(instance, instance->totals);
    memset(instance->sums, 0, instance->shown.component->value_count * sizeof *instance->sums);
    instance->shown.laps = 0;
    instance->has_sample = false;
}

void tim_instance_call(struct tim_instance *instance, timemory_hook hook,
                       struct tim_arguments arguments)
{
    if (!hook)
        return;
    instance->shown.arguments = arguments.items;
    instance->shown.argument_count = arguments.items ? arguments.count : 0;
    struct tim_host_call call = tim_host_call_begin();
    hook(&instance->shown);
    tim_host_call_end(call);
    instance->shown.arguments = NULL;
    instance->shown.argument_count = 0;
}

/* Whether a lap is the change of what RECORD gives. */
static bool records_laps(const struct timemory_component *component)
{
    return component->operations[TIMEMORY_RECORD] && !component->read &&
           !component->operations[TIMEMORY_START] && !component->operations[TIMEMORY_STOP];
}

/* For the instance, and for the members right after it that name the same function. */
static void read_for_sharers(struct tim_instance *instance, bool at_stop)
{
    int (*read)(int64_t *) = instance->shown.component->read;
    int64_t readings[TIMEMORY_MAX_READINGS]; /* it may store more than any of them uses */
    int error = read(readings);
    for (struct tim_instance *sharer = instance; sharer;
         sharer = at_stop ? sharer->next_to_stop : sharer->next_to_start) {
        const struct timemory_component *component = sharer->shown.component;
        if (!sharer->chosen)
            continue;
        if (component->read != read)
            break;
        sharer->read_error = error;
        /* For size, memcpy would become a string instruction, which is slow to start. */
        int64_t *kept = at_stop ? sharer->stop : sharer->start;
        for (uint32_t i = 0; error >= 0 && i < component->reading_count; i++)
            kept[i] = readings[i];
    }
}

static void take_reading(struct tim_instance *instance, const struct tim_instance *previous,
                         bool at_stop)
{
    const struct timemory_component *component = instance->shown.component;
    if (records_laps(component)) {
        tim_instance_call(instance, component->operations[TIMEMORY_RECORD], no_arguments);
        memcpy(at_stop ? instance->stop : instance->start, instance->shown.result,
               component->value_count * sizeof(int64_t));
    } else if (component->read) {
        if (!previous || previous->shown.component->read != component->read)
            read_for_sharers(instance, at_stop);
        if (instance->read_error < 0)
            instance->shown.error = instance->read_error;
    }
}

void tim_instance_start(struct tim_instance *instance, const struct tim_instance *previous,
                        struct tim_arguments arguments)
{
    zero_values(instance, instance->shown.value);
    instance->shown.error = 0;
    instance->shown.running = true;
    tim_instance_call(instance, instance->shown.component->operations[TIMEMORY_START], arguments);
    take_reading(instance, previous, false);
}

void tim_instance_stop(struct tim_instance *instance, const struct tim_instance *previous,
                       struct tim_arguments arguments)
{
    take_reading(instance, previous, true);
    timemory_hook hook = instance->shown.component->operations[TIMEMORY_STOP];
    if (hook) {
        tim_instance_evaluate(instance, 0); /* so that the hook can build on the readings */
        tim_instance_call(instance, hook, arguments);
    }
    instance->shown.running = false;
}

static int64_t change_of(const struct tim_instance *instance, uint32_t reading, bool never_negative)
{
    int64_t change =
        (int64_t) ((uint64_t) instance->stop[reading] - (uint64_t) instance->start[reading]);
    return never_negative ? TIM_MAX(change, 0) : change; /* a clock can step back */
}

void tim_instance_ratio_parts(const struct tim_instance *instance, uint32_t value, int64_t parts[2])
{
    const struct timemory_value *described = &instance->shown.component->values[value];
    parts[0] = change_of(instance, described->reading, false);
    parts[1] = change_of(instance, described->per_reading, true);
}

static union timemory_number lap_of(const struct tim_instance *instance, uint32_t index)
{
    const struct timemory_component *component = instance->shown.component;
    const struct timemory_value *value = &component->values[index];
    uint32_t reading = component->read ? value->reading : index;
    union timemory_number start = { instance->start[reading] };
    union timemory_number stop = { instance->stop[reading] };
    if (value->rule == TIMEMORY_RULE_RATIO) {
        int64_t parts[2];
        tim_instance_ratio_parts(instance, index, parts);
        return (union timemory_number){ .real =
                                            parts[1] ? (double) parts[0] / (double) parts[1] : 0 };
    }
    if (value->rule != TIMEMORY_RULE_CHANGE)
        return value->rule == TIMEMORY_RULE_AT_START ? start : stop;
    if (value->type == TIMEMORY_TYPE_REAL)
        return (union timemory_number){ .real = stop.real - start.real };
    return (union timemory_number){ change_of(instance, reading,
                                              value->quantity == TIMEMORY_QUANTITY_TIME) };
}

union timemory_number tim_instance_level(const struct tim_instance *instance, uint32_t value)
{
    const struct timemory_component *component = instance->shown.component;
    const struct timemory_value *described = &component->values[value];
    if (described->rule == TIMEMORY_RULE_RATIO || component->operations[TIMEMORY_STOP] ||
        !(component->read || records_laps(component)))
        return instance->shown.value[value];
    return (union timemory_number){ instance->stop[component->read ? described->reading : value] };
}

static int64_t to_ns(uint64_t ticks, uint64_t now)
{
    return (int64_t) ((double) ticks * tim_ticks_rate(now) + 0.5);
}

void tim_instance_evaluate(struct tim_instance *instance, uint64_t now)
{
    const struct timemory_component *component = instance->shown.component;
    if (tim_is_elapsed(component)) {
        instance->shown.value->integer = to_ns(tim_ticks_between(instance->start_tick, now), now);
    } else if (component->read || records_laps(component)) {
        for (uint32_t i = 0; i < component->value_count; i++)
            instance->shown.value[i] = lap_of(instance, i);
    }
}

/* Readings of how much memory there is, or of what time it is, do not add up in one instance. */
static uint32_t merge_rule_of(const struct timemory_value *value)
{
    bool absolute = value->rule == TIMEMORY_RULE_AT_START || value->rule == TIMEMORY_RULE_AT_STOP;
    return value->merge == TIMEMORY_MERGE_SUM && absolute &&
                   value->quantity != TIMEMORY_QUANTITY_PLAIN
               ? TIMEMORY_MERGE_MAX
               : value->merge;
}

static void add_to_total(struct tim_instance *instance, uint32_t index,
                         union timemory_number amount, struct tim_sums sums)
{
    const struct timemory_value *value = &instance->shown.component->values[index];
    union timemory_number *total = &instance->totals[index];
    uint32_t rule = merge_rule_of(value);
    if (value->rule != TIMEMORY_RULE_RATIO && rule != TIMEMORY_MERGE_MEAN) {
        *total =
            tim_merge_numbers(tim_type_of(value),
                              instance->shown.laps ? rule : TIMEMORY_MERGE_REPLACE, *total, amount);
        return;
    }
    instance->sums[index].amount += sums.amount;
    instance->sums[index].per += sums.per;
    sums = instance->sums[index];
    *total = tim_number_from_real(tim_type_of(value), sums.per > 0 ? sums.amount / sums.per : 0);
}

/* A clock's reading at one instant means nothing, and a ratio has none. */
static bool can_be_sampled(const struct timemory_value *value)
{
    return value->quantity != TIMEMORY_QUANTITY_TIME && value->rule != TIMEMORY_RULE_RATIO;
}

bool tim_instance_check_lap(struct tim_instance *instance)
{
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; i < component->value_count && !instance->shown.error; i++)
        if (tim_type_of(&component->values[i]) == TIMEMORY_TYPE_REAL &&
            !__builtin_isfinite(instance->shown.value[i].real))
            instance->shown.error = -EDOM; /* one would spoil every statistic of its row */
    if (instance->shown.error && instance->shown.error != -ENOMSG)
        tim_warn("cannot read component '%s': %s; such laps are missing from its results",
                 component->name, tim_error_text(instance->shown.error));
    return !instance->shown.error;
}

void tim_instance_count_lap(struct tim_instance *instance)
{
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; i < component->value_count; i++) {
        union timemory_number lap = instance->shown.value[i];
        struct tim_sums sums = { tim_number_to_real(tim_type_of(&component->values[i]), lap), 1 };
        if (component->values[i].rule == TIMEMORY_RULE_RATIO) {
            int64_t parts[2];
            tim_instance_ratio_parts(instance, i, parts);
            sums = (struct tim_sums){ (double) parts[0], (double) parts[1] };
        }
        /* A change must not be added to a total that is a reading. */
        if (!instance->has_sample || !can_be_sampled(&component->values[i]))
            add_to_total(instance, i, lap, sums);
    }
    instance->shown.laps++;
}

void tim_instance_combine(struct tim_instance *instance, const struct tim_instance *other, int sign)
{
    TIM_QUIET_FLOATS;
    const struct timemory_component *component = instance->shown.component;
    uint64_t laps = other->shown.laps;
    for (uint32_t i = 0; laps > 0 && i < component->value_count; i++) {
        union timemory_number amount = other->totals[i];
        struct tim_sums sums = { sign * other->sums[i].amount, sign * other->sums[i].per };
        uint32_t rule = merge_rule_of(&component->values[i]);
        if (sign < 0 && (rule == TIMEMORY_MERGE_MAX || rule == TIMEMORY_MERGE_MIN))
            continue; /* an extreme cannot be taken back */
        if (sign < 0 && tim_type_of(&component->values[i]) == TIMEMORY_TYPE_REAL)
            amount.real = -amount.real;
        else if (sign < 0)
            amount.integer = (int64_t) - (uint64_t) amount.integer;
        add_to_total(instance, i, amount, sums);
    }
    instance->shown.laps += sign < 0 ? -TIM_MIN(laps, instance->shown.laps) : laps;
}

static void get(struct tim_instance *instance)
{
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; i < component->value_count; i++) {
        struct tim_display display;
        tim_display_of(&component->values[i], &display);
        instance->shown.result[i].real =
            tim_number_to_real(tim_type_of(&component->values[i]), instance->totals[i]) /
            display.unit_size;
        /* Its laps go to the reports alone. */
        if ((component->flags & TIMEMORY_CHARGED_LATE) == TIMEMORY_CHARGED_LATE)
            instance->shown.result[i].real = __builtin_nan("");
    }
}

/* Returns whether `result` holds a reading. A ratio has none at one instant. */
static bool record(struct tim_instance *instance, struct tim_arguments arguments)
{
    const struct timemory_component *component = instance->shown.component;
    timemory_hook hook = component->operations[TIMEMORY_RECORD];
    int64_t readings[TIMEMORY_MAX_READINGS];
    zero_values(instance, instance->shown.result);
    if (tim_is_elapsed(component)) {
        instance->shown.result->integer = tim_clock_ns(CLOCK_MONOTONIC);
        return true;
    }
    int saved_errno = errno;
    instance->read_error = component->read ? component->read(readings) : 0;
    bool read = component->read && instance->read_error >= 0;
    errno = saved_errno;
    for (uint32_t i = 0; read && i < component->value_count; i++)
        if (component->values[i].rule != TIMEMORY_RULE_RATIO)
            instance->shown.result[i].integer = readings[component->values[i].reading];
    tim_instance_call(instance, hook, arguments);
    return read || hook;
}

/* The reading itself becomes the total. Samples of memory and of I/O keep their maximum. */
static void keep_reading(struct tim_instance *instance, bool is_sample)
{
    const struct timemory_component *component = instance->shown.component;
    if (!record(instance, no_arguments))
        return;
    bool merges = is_sample && instance->has_sample;
    for (uint32_t i = 0; i < component->value_count; i++) {
        const struct timemory_value *value = &component->values[i];
        if (is_sample && !can_be_sampled(value))
            continue;
        bool is_extreme = value->merge == TIMEMORY_MERGE_MAX || value->merge == TIMEMORY_MERGE_MIN;
        uint32_t rule = is_extreme                                    ? value->merge
                        : value->quantity == TIMEMORY_QUANTITY_MEMORY ? TIMEMORY_MERGE_MAX
                                                                      : TIMEMORY_MERGE_REPLACE;
        instance->totals[i] =
            tim_merge_numbers(tim_type_of(value), merges ? rule : TIMEMORY_MERGE_REPLACE,
                              instance->totals[i], instance->shown.result[i]);
    }
    instance->has_sample = true;
}

/* A hook of these two leaves what it has found in `value`, and that becomes the total. */
static void keep_value(struct tim_instance *instance)
{
    for (uint32_t i = 0; i < instance->shown.component->value_count; i++)
        instance->totals[i] = instance->shown.value[i];
}

void tim_instance_apply(struct tim_instance *instance, int operation,
                        struct tim_arguments arguments)
{
    TIM_QUIET_FLOATS;
    timemory_hook hook = instance->shown.component->operations[operation];
    bool takes_reading = operation == TIMEMORY_SAMPLE || operation == TIMEMORY_MEASURE;
    if (operation == TIMEMORY_RECORD) {
        record(instance, arguments);
        return;
    }
    if (operation == TIMEMORY_GET)
        get(instance);
    else if (operation == TIMEMORY_CONSTRUCT && hook)
        tim_instance_reset(instance);
    else if (takes_reading && !hook)
        keep_reading(instance, operation == TIMEMORY_SAMPLE);
    tim_instance_call(instance, hook, arguments);
    if (takes_reading && hook)
        keep_value(instance);
}
