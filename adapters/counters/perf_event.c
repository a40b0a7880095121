/* The component perf_event. Its values are the events, their ratios, and `multiplexed`. */
#include <errno.h>
#include <string.h>

#include "common/adapter.h"
#include "counters/perf_open.h"
#include "counters/perf_thread.h"

#define REMEMBERED_REGIONS 256

/* What a region's laps have counted so far, for those in which a counter is never on. */
struct history {
    uint64_t label_hash;
    struct tim_perf_count totals[];
};

struct thread {
    struct tim_perf_thread counters;
    bool has_just_read;
    bool is_multiplexed;
    uint64_t histories[]; /* untouched until then */
};

struct lap {
    uint64_t series;
    struct tim_perf_count start[];
};

static struct tim_perf_plan plan;
static TIM_PER_THREAD struct thread *own;

static size_t counts_size(void)
{
    return plan.event_count * sizeof(struct tim_perf_count);
}

static struct thread *this_thread(void)
{
    return own && tim_holder_is_ours(&own->counters.holder) ? own : NULL;
}

static void end_thread(const struct timemory_component *component)
{
    (void) component;
    if (this_thread()) /* a fork does not copy the mappings */
        tim_perf_thread_close(&own->counters);
    if (own)
        tim_holder_destroy(&own->counters.holder);
    own = NULL;
}

static void begin_thread(const struct timemory_component *component)
{
    if (this_thread())
        return;
    end_thread(component);
    own = tim_holder_create(sizeof *own +
                            REMEMBERED_REGIONS * (sizeof(struct history) + counts_size()));
}

/* Raw counts, which serve the ratios; then the time that events were off, and the whole time. */
static int read_raw(int64_t *readings)
{
    struct thread *thread = this_thread();
    if (!thread)
        return -ENOMSG;
    int error = thread->has_just_read ? 0 : tim_perf_thread_read(&thread->counters, &plan);
    thread->has_just_read = false;
    uint64_t off = 0, enabled = 0;
    for (size_t i = 0; i < plan.event_count; i++) {
        const struct tim_perf_count *latest = &thread->counters.latest[i];
        readings[i] = (int64_t) latest->count;
        if (plan.events[i].attr.type != PERF_TYPE_SOFTWARE) {
            off += latest->enabled - latest->running;
            enabled += latest->enabled;
        }
    }
    readings[plan.event_count] = (int64_t) off;
    readings[plan.event_count + 1] = (int64_t) enabled;
    return error;
}

/* The library calls read_raw right after this, and right before `stop`. */
static void start(struct timemory_instance *self)
{
    struct thread *thread = this_thread();
    struct lap *lap = self->state;
    self->error = thread ? tim_perf_thread_read(&thread->counters, &plan) : -ENOMEM;
    lap->series = thread ? thread->counters.holder.series : 0;
    if (!thread)
        return;
    memcpy(lap->start, thread->counters.latest, counts_size());
    thread->has_just_read = true;
}

static struct history *history_of(struct thread *thread, const char *label)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (; label && *label; label++)
        hash = (hash ^ (unsigned char) *label) * UINT64_C(1099511628211);
    size_t words = (sizeof(struct history) + counts_size()) / sizeof *thread->histories;
    struct history *history =
        (struct history *) &thread->histories[hash % REMEMBERED_REGIONS * words];
    if (history->label_hash != hash)
        memset(history->totals, 0, counts_size());
    history->label_hash = hash;
    return history;
}

static void scale(struct timemory_instance *self, struct thread *thread)
{
    const struct lap *lap = self->state;
    struct history *history = history_of(thread, self->label);
    for (size_t i = 0; i < plan.event_count; i++) {
        struct tim_perf_count latest = thread->counters.latest[i], *total = &history->totals[i];
        struct tim_perf_count change = tim_perf_between(lap->start[i], latest);
        total->count += change.count;
        total->running += change.running;
        self->value[i].integer = tim_perf_estimate(change, total->running ? *total : latest);
    }
}

static void stop(struct timemory_instance *self)
{
    struct thread *thread = this_thread();
    const struct lap *lap = self->state;
    if (!thread || lap->series != thread->counters.holder.series)
        self->error = tim_series_explain_break(self->component->name, lap->series);
    if (!thread || self->error)
        return;
    for (size_t i = 0; i < plan.event_count && !thread->is_multiplexed; i++) {
        struct tim_perf_count change = tim_perf_between(lap->start[i], thread->counters.latest[i]);
        thread->is_multiplexed = change.running < change.enabled;
        if (thread->is_multiplexed)
            tim_recorder()->warn("perf_event's events take turns on the counters, so its counts "
                                 "are estimates where 'multiplexed' is above 0; name fewer");
    }
    if (thread->is_multiplexed)
        scale(self, thread);
}

static const char *prepare(struct timemory_component *component)
{
    static struct timemory_value values[TIM_MOST_EVENTS + TIM_MOST_RATIOS + 1];

    tim_holders_lock();
    tim_perf_plan(&plan, timemory_setting_get("PERF_EVENTS"));
    tim_holders_unlock();
    if (plan.event_count == 0)
        return "none of TIMEMORY_PERF_EVENTS can be counted";

    uint32_t count = 0, events = (uint32_t) plan.event_count;
    bool uses_hardware = false;
    for (const struct tim_perf_event *event = plan.events; count < events; event++, count++) {
        values[count] = (struct timemory_value){
            .name = event->name,
            .unit_size = 1 / event->scale,
            .quantity = tim_perf_is_time(event) ? TIMEMORY_QUANTITY_TIME : TIMEMORY_QUANTITY_PLAIN,
            .reading = count,
        };
        uses_hardware |= event->attr.type != PERF_TYPE_SOFTWARE;
    }
    for (const struct tim_perf_ratio *it = plan.ratios; it < plan.ratios + plan.ratio_count; it++)
        values[count++] = (struct timemory_value){
            .name = it->name,
            .quantity = it->is_fraction ? TIMEMORY_QUANTITY_FRACTION : TIMEMORY_QUANTITY_PLAIN,
            .rule = TIMEMORY_RULE_RATIO,
            .reading = it->event,
            .per_reading = it->per_event,
        };
    if (uses_hardware)
        values[count++] = (struct timemory_value){ .name = "multiplexed",
                                                   .quantity = TIMEMORY_QUANTITY_FRACTION,
                                                   .rule = TIMEMORY_RULE_RATIO,
                                                   .reading = events,
                                                   .per_reading = events + 1 };
    component->values = values;
    component->value_count = count;
    component->reading_count = events + 2;
    component->state_size = sizeof(struct lap) + counts_size();
    return NULL;
}

const struct timemory_adapted tim_adapted_perf_event = {
    .component = {
        .name = "perf_event",
        .flags = TIMEMORY_CHOSEN_VALUES,
        .values = &(const struct timemory_value){ 0 },
        .value_count = 1,
        .read = read_raw,
        .unavailable = tim_perf_unavailable,
        .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = stop },
        .thread_init = begin_thread,
        .thread_finalize = end_thread,
    },
    .prepare = prepare,
};
