#include "record/trace.h"

#include "base/merge_rule.h"
#include "record/instance.h"
#include "record/recorder.h"
#include "record/ticks.h"
#include "settings/settings.h"

#define KILOBYTE 1024
/* A whole record is dropped at a time, so one alone would at times hold nothing. */
#define FEWEST_RECORDS 2

/* Sends a thread's first lap to tim_trace_lap. */
static const struct tim_events_record no_room = { .count = TIM_EVENTS_PER_RECORD };

static bool is_wanted_by_component;

void tim_trace_switch_on(void)
{
    if (!TIM_EXCHANGE(is_wanted_by_component, true))
        tim_recorder_advance_generation();
}

void tim_trace_follow_settings(struct tim_thread *self)
{
    bool writes_file = TIM_LOAD(is_wanted_by_component);
    self->events = NULL;
    if (!self->measuring || !(writes_file || tim_setting_flag(TIM_SETTING_TRACE)))
        return;
    self->events = self->newest_events ? self->newest_events : (void *) &no_room;
    tim_store_set_flag(TIM_FILE_TRACED);
    if (writes_file)
        tim_store_set_flag(TIM_FILE_WANTS_TRACE_FILE);
}

static struct tim_events_record *grow(struct tim_thread *self, uint64_t first)
{
    uint64_t most = (uint64_t) tim_setting_integer(TIM_SETTING_TRACE_BUFFER_KB) * KILOBYTE;
    bool is_essential = self->events_records < FEWEST_RECORDS;
    if (!is_essential && (self->events_records + 1) * TIM_EVENTS_RECORD_SIZE > most)
        return NULL;
    uint64_t start = tim_ticks();
    struct tim_events_record *newest = self->newest_events;
    struct tim_events_record *record =
        tim_store_allocate(&self->appender, TIM_EVENTS_RECORD_SIZE,
                           is_essential ? TIM_NEED_ESSENTIAL : TIM_NEED_EVENTS);
    if (!record)
        return NULL;
    record->first = first;
    record->scratch = newest ? newest->scratch : (uintptr_t) record;
    if (newest)
        newest->scratch = (uintptr_t) record;
    tim_store_publish(record, TIM_RECORD_EVENTS, TIM_EVENTS_RECORD_SIZE);
    self->events_records++;
    self->tree->slow_ticks += tim_ticks_between(start, tim_ticks());
    return record;
}

static bool make_room(struct tim_thread *self)
{
    const struct tim_events_record *newest = self->newest_events;
    uint64_t first = newest ? newest->first + newest->count : 0;
    struct tim_events_record *record = grow(self, first);
    if (!record && !newest)
        return false;
    if (!record) {
        /* A reader that sees `first` unchanged has seen none of the new events. */
        record = (void *) (uintptr_t) newest->scratch;
        record->count = 0;
        tim_cpu_store_fence();
        record->first = first;
        tim_cpu_store_fence();
    }
    self->events = self->newest_events = record;
    return true;
}

static void add(struct tim_thread *self, struct tim_event event)
{
    if (!tim_trace_is_full(self->events) || make_room(self))
        tim_trace_put(self->events, event);
}

void tim_trace_lap(struct tim_thread *self, const struct tim_slot *slot, uint64_t now)
{
    if (self->events)
        add(self, (struct tim_event){ slot->tick, { now }, (uint32_t) slot->node, 0 });
}

void tim_trace_values(struct tim_thread *self, const struct tim_node *node,
                      const struct tim_instance *instance, uint64_t now)
{
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; self->events && i < component->value_count; i++) {
        const struct timemory_value *value = &component->values[i];
        /* The changes of nested regions overlap, while the reading itself makes one curve. */
        double level = component->read && value->rule == TIMEMORY_RULE_CHANGE &&
                               !component->operations[TIMEMORY_STOP]
                           ? (double) instance->stop[value->reading]
                           : tim_number_to_real(tim_type_of(value), instance->shown.value[i]);
        if (value->quantity != TIMEMORY_QUANTITY_INSTANT)
            add(self, (struct tim_event){ now,
                                          { .level = level },
                                          node->id,
                                          tim_counter_of((uint32_t) component->enumerator, i) });
    }
}
