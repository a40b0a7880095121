/* Numbers that the program itself supplies. */
#include "components/trackers.h"

#include "base/merge_rule.h"
#include "components/builtin.h"

struct tracker {
    union timemory_number mark;
    bool has_value; /* in this lap; until then there is nothing to take the minimum with */
};

static uint32_t type_of(const struct timemory_instance *self)
{
    return self->component->values[0].type;
}

static bool take_number(const struct timemory_instance *self, union timemory_number *number)
{
    if (self->argument_count == 0 || self->arguments[0].type > TIMEMORY_TYPE_REAL)
        return false;
    uint32_t given = self->arguments[0].type;
    number->integer = self->arguments[0].as.integer;
    if ((given == TIMEMORY_TYPE_REAL) != (type_of(self) == TIMEMORY_TYPE_REAL))
        *number = tim_number_from_real(type_of(self), tim_number_to_real(given, *number));
    return true;
}

static void combine(struct timemory_instance *self, union timemory_number number)
{
    struct tracker *tracker = self->state;
    bool has_rule = tracker->has_value && self->argument_count > 1;
    uint32_t rule = has_rule ? (uint32_t) self->arguments[1].as.integer : TIMEMORY_MERGE_REPLACE;
    *self->value = tim_merge_numbers(type_of(self), rule, *self->value, number);
    tracker->has_value = true;
}

static void start(struct timemory_instance *self)
{
    ((struct tracker *) self->state)->has_value = false;
}

static void store(struct timemory_instance *self)
{
    union timemory_number number;
    if (take_number(self, &number))
        combine(self, number);
}

static void mark_begin(struct timemory_instance *self)
{
    take_number(self, &((struct tracker *) self->state)->mark);
}

static void mark_end(struct timemory_instance *self)
{
    union timemory_number mark = ((struct tracker *) self->state)->mark;
    union timemory_number number;
    if (!take_number(self, &number))
        return;
    if (type_of(self) == TIMEMORY_TYPE_REAL)
        number.real -= mark.real;
    else
        number.integer = (int64_t) ((uint64_t) number.integer - (uint64_t) mark.integer);
    combine(self, number);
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
