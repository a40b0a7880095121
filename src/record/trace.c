#include "record/trace.h"

#include "base/merge_rule.h"
#include "os/lock.h"
#include "record/instance.h"
#include "record/node.h"
#include "record/recorder.h"
#include "record/source.h"
#include "record/ticks.h"
#include "settings/settings.h"

#define KILOBYTE 1024
/* A whole record is dropped at a time, so one alone would at times hold nothing. */
#define FEWEST_RECORDS 2

/* Sends a thread's first lap the general way. */
static const struct tim_events_record no_room = { .count = TIM_EVENTS_PER_RECORD };

static bool is_wanted_by_component;

void tim_trace_switch_on(void)
{
    tim_lock(); /* a second caller must not go on before the generation has changed */
    bool is_first = !TIM_EXCHANGE(is_wanted_by_component, true);
    if (is_first)
        tim_recorder_advance_generation();
    tim_unlock();
    if (is_first)
        tim_sources_begin_trace();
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

/* Adds an empty record to the ring, right after the newest. */
static TIM_COLD struct tim_events_record *grow(struct tim_thread *self)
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
    record->scratch = newest ? newest->scratch : (uintptr_t) record;
    tim_store_publish(record, self->traces_devices ? TIM_RECORD_DEVICE_EVENTS : TIM_RECORD_EVENTS,
                      TIM_EVENTS_RECORD_SIZE);
    if (newest)
        newest->scratch = (uintptr_t) record;
    else
        self->events = self->newest_events = record;
    self->events_records++;
    self->tree->slow_ticks += tim_ticks_between(start, tim_ticks());
    return record;
}

static TIM_COLD bool make_room(struct tim_thread *self)
{
    /* Nothing else may do so for hours, and a killed process's late events would be misplaced. */
    tim_store_refresh_rate(tim_ticks());
    const struct tim_events_record *newest = self->newest_events;
    if (!grow(self) && !newest)
        return false;
    if (newest) {
        /* A reader that sees `first` unchanged has seen none of the new events. */
        struct tim_events_record *record = (void *) (uintptr_t) newest->scratch;
        record->count = 0;
        tim_cpu_store_fence();
        record->first = newest->first + newest->count;
        tim_cpu_store_fence();
        self->events = self->newest_events = record;
    }
    return true;
}

void tim_trace_before_reading(struct tim_thread *self, const struct timemory_component *component)
{
    if (self->appender.tree == 0 && component->read && component->value_count > 0 &&
        component->values[0].quantity == TIMEMORY_QUANTITY_MEMORY)
        while (grow(self))
            continue;
}

static TIM_NOINLINE void add(struct tim_thread *self, const struct tim_event *event)
{
    if (!tim_trace_is_full(self->events) || make_room(self))
        tim_trace_put(self->events, *event);
}

void tim_trace_lap(struct tim_thread *self, const struct tim_node *node, uint64_t start,
                   uint64_t end)
{
    if (self->events)
        add(self, &(struct tim_event){ start, { end }, node->id, 0 });
}

void tim_trace_device_lap(struct tim_thread *proxy, const struct tim_node *node, const char *track,
                          uint64_t start, uint64_t end)
{
    proxy->traces_devices = true;
    tim_trace_follow_settings(proxy);
    struct tim_label *label = proxy->events ? tim_name_intern_or_overflow(track) : NULL;
    uint32_t id = label ? tim_node_store_label(proxy, label, TIM_NEED_ESSENTIAL) : 0;
    if (id)
        add(proxy, &(struct tim_event){ start, { end }, node->id, id });
}

void tim_trace_values(struct tim_thread *self, const struct tim_node *node,
                      const struct tim_instance *instance, uint64_t now)
{
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; self->events && i < component->value_count; i++) {
        struct tim_event event = { .tick = now,
                                   .node = node->id,
                                   .counter = tim_counter_of((uint32_t) component->enumerator, i) };
        event.level =
            tim_number_to_real(tim_type_of(&component->values[i]), tim_instance_level(instance, i));
        if (component->values[i].quantity != TIMEMORY_QUANTITY_INSTANT)
            add(self, &event);
    }
}
