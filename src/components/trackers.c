/* Numbers that the program itself supplies. */
#include "components/trackers.h"

#include <errno.h>

#include "base/merge_rule.h"
#include "components/builtin.h"

struct tracker {
    union timemory_number mark;
    int mark_error;  /* kept apart, since the lap may begin after the mark */
    uint64_t stores; /* in this lap; before the first there is nothing to take the minimum with */
    double sum;      /* of those */
};

static uint32_t type_of(const struct timemory_instance *self)
{
    return self->component->values[0].type;
}

static bool has_number(const struct timemory_instance *self)
{
    return self->argument_count > 0 && self->arguments[0].type <= TIMEMORY_TYPE_REAL;
}

/* In the tracker's type. Returns 0, or why that cannot hold it. */
static int take_number(const struct timemory_instance *self, union timemory_number *number)
{
    uint32_t given = self->arguments[0].type;
    uint32_t wanted = type_of(self);
    number->integer = self->arguments[0].as.integer;
    double real = tim_number_to_real(given, *number);
    if (!__builtin_isfinite(real))
        return -EDOM;
    if (given != TIMEMORY_TYPE_REAL && wanted != TIMEMORY_TYPE_REAL)
        return given != wanted && number->integer < 0 ? -ERANGE : 0;
    *number = tim_number_from_real(wanted, real);
    bool fits = wanted == TIMEMORY_TYPE_UNSIGNED ? real > -0.5 && real < 0x1p64
                                                 : real >= -0x1p63 && real < 0x1p63;
    return fits || wanted == TIMEMORY_TYPE_REAL ? 0 : -ERANGE;
}

static void combine(struct timemory_instance *self, union timemory_number number, int error)
{
    struct tracker *tracker = self->state;
    int64_t rule =
        self->argument_count > 1 ? self->arguments[1].as.integer : TIMEMORY_MERGE_REPLACE;
    if (error || rule < 0 || rule > TIMEMORY_MERGE_REPLACE) {
        self->error = error ? error : -EINVAL;
        return;
    }
    tracker->sum += tim_number_to_real(type_of(self), number);
    if (++tracker->stores == 1)
        *self->value = number;
    else if (rule == TIMEMORY_MERGE_MEAN)
        *self->value = tim_number_from_real(type_of(self), tracker->sum / (double) tracker->stores);
    else
        *self->value = tim_merge_numbers(type_of(self), (uint32_t) rule, *self->value, number);
}

static void start(struct timemory_instance *self)
{
    struct tracker *tracker = self->state;
    tracker->stores = 0;
    tracker->sum = 0;
}

static void store(struct timemory_instance *self)
{
    if (!has_number(self))
        return;
    union timemory_number number;
    int error = take_number(self, &number);
    combine(self, number, error);
}

static void mark_begin(struct timemory_instance *self)
{
    struct tracker *tracker = self->state;
    if (has_number(self))
        tracker->mark_error = take_number(self, &tracker->mark);
}

/* Returns whether the type holds the result. */
static bool subtract(uint32_t type, union timemory_number *number, union timemory_number mark)
{
    if (type == TIMEMORY_TYPE_REAL)
        return __builtin_isfinite(number->real -= mark.real);
    if (type == TIMEMORY_TYPE_INTEGER)
        return !__builtin_sub_overflow(number->integer, mark.integer, &number->integer);
    uint64_t end = (uint64_t) number->integer;
    number->integer = (int64_t) (end - (uint64_t) mark.integer);
    return end >= (uint64_t) mark.integer;
}

static void mark_end(struct timemory_instance *self)
{
    const struct tracker *tracker = self->state;
    if (!has_number(self))
        return;
    union timemory_number number = { 0 };
    int error = tracker->mark_error ? tracker->mark_error : take_number(self, &number);
    if (!error && !subtract(type_of(self), &number, tracker->mark))
        error = -ERANGE;
    combine(self, number, error);
}

#define TRACKER(kind)                                                                          \
    .tags = TIM_TAG_PROJECT " category::logger" TIM_TAG_ANY_OS, .flags = TIMEMORY_TRACKS_DATA, \
    TIM_VALUES({ .type = TIMEMORY_TYPE_##kind }), .state_size = sizeof(struct tracker),        \
    .operations = { [TIMEMORY_START] = start,                                                  \
                    [TIMEMORY_STORE] = store,                                                  \
                    [TIMEMORY_MARK_BEGIN] = mark_begin,                                        \
                    [TIMEMORY_MARK_END] = mark_end }

const struct timemory_component tim_component_data_tracker_integer = {
    TIM_BUILTIN(TIMEMORY_DATA_TRACKER_INTEGER_idx),
    .name = "data_tracker_integer",
    .aliases = "integer_data_tracker",
    .label = "data_integer",
    .description = "Whole numbers that the program stored",
    TRACKER(INTEGER),
};

const struct timemory_component tim_component_data_tracker_unsigned = {
    TIM_BUILTIN(TIMEMORY_DATA_TRACKER_UNSIGNED_idx),
    .name = "data_tracker_unsigned",
    .aliases = "unsigned_data_tracker",
    .label = "data_unsigned",
    .description = "Counts and sizes that the program stored",
    TRACKER(UNSIGNED),
};

const struct timemory_component tim_component_data_tracker_floating = {
    TIM_BUILTIN(TIMEMORY_DATA_TRACKER_FLOATING_idx),
    .name = "data_tracker_floating",
    .aliases = "floating_data_tracker",
    .label = "data_floating",
    .description = "Real numbers that the program stored",
    TRACKER(REAL),
};

void tim_make_tracker(struct timemory_component *component)
{
    const struct timemory_component *model = &tim_component_data_tracker_integer;
    component->state_size = model->state_size;
    for (int operation = 0; operation < TIMEMORY_OPERATION_END; operation++)
        if (model->operations[operation])
            component->operations[operation] = model->operations[operation];
}
