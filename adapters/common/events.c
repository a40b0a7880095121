#include "common/events.h"

#include <errno.h>
#include <stdlib.h>

struct tim_event_mark {
    struct tim_interval interval;
    struct tim_event_mark *next;
};

const struct timemory_value tim_event_value = { .quantity = TIMEMORY_QUANTITY_TIME };

static bool has_had_context, has_lacked_context;

void tim_events_prepare(void)
{
    static struct timemory_settler settler = { .settle = tim_events_settle };

    tim_recorder()->add_settler(&settler);
}

/* False if the arguments are meant for another member of the bundle. */
static bool find_stream(const struct timemory_instance *self, void **stream)
{
    const struct timemory_argument *first = self->argument_count ? self->arguments : NULL;
    *stream = first && first->type == TIMEMORY_TYPE_STREAM ? (void *) first->as.pointer : NULL;
    return !first || first->type == TIMEMORY_TYPE_STREAM ||
           (first->type == TIMEMORY_TYPE_POINTER && !first->as.pointer);
}

void tim_events_start(struct timemory_instance *self)
{
    struct tim_event_state *state = self->state;
    void *stream;

    find_stream(self, &stream);
    timemory_gotcha_suppress(true);
    state->has_marks = false;
    state->error = tim_interval_begin(&state->whole, stream);
    timemory_gotcha_suppress(false);
}

/* The whole lap's event is not needed, and so neither is its failure of any weight. */
static void use_marks(struct tim_event_state *state)
{
    if (state->has_marks)
        return;
    tim_interval_abandon(&state->whole);
    state->has_marks = true;
    state->error = 0;
}

static int begin_mark(struct tim_event_state *state, void *stream)
{
    struct tim_event_mark *mark = malloc(sizeof *mark);
    if (!mark)
        return TIM_EVENT_NO_ROOM;
    mark->next = state->open_marks;
    state->open_marks = mark;
    return tim_interval_begin(&mark->interval, stream);
}

static int end_mark(struct tim_event_state *state, void *stream)
{
    struct tim_event_mark **link = &state->open_marks;
    while (*link && (*link)->interval.stream != stream)
        link = &(*link)->next;
    struct tim_event_mark *mark = *link;
    if (!mark)
        return TIM_EVENT_UNMATCHED;
    *link = mark->next;
    int error = tim_interval_end(&mark->interval, &state->lap);
    free(mark);
    return error;
}

static void apply_mark(struct timemory_instance *self,
                       int (*apply)(struct tim_event_state *, void *))
{
    struct tim_event_state *state = self->state;
    void *stream;

    if (!self->running || !find_stream(self, &stream))
        return;
    timemory_gotcha_suppress(true);
    use_marks(state);
    if (!state->error)
        state->error = apply(state, stream);
    timemory_gotcha_suppress(false);
}

void tim_events_mark_begin(struct timemory_instance *self)
{
    apply_mark(self, begin_mark);
}

void tim_events_mark_end(struct timemory_instance *self)
{
    apply_mark(self, end_mark);
}

static void abandon_lap(struct tim_event_state *state)
{
    for (struct tim_event_mark *mark; (mark = state->open_marks); free(mark)) {
        state->open_marks = mark->next;
        tim_interval_abandon(&mark->interval);
    }
    tim_interval_abandon(&state->whole);
    tim_event_lap_abandon(state->lap);
}

/* No hook tells of a reset, but it leaves no laps. */
static void follow_reset(struct timemory_instance *self)
{
    if (self->laps == 0)
        tim_event_account_clear(&((struct tim_event_state *) self->state)->account);
}

void tim_events_stop(struct timemory_instance *self)
{
    struct tim_event_state *state = self->state;
    int error = state->error;

    self->error = -ENOMSG;
    if (tim_recorder()->is_ending_abruptly())
        return;
    timemory_gotcha_suppress(true);
    if (!error && state->open_marks)
        error = TIM_EVENT_UNMATCHED;
    if (!error && !state->has_marks)
        error = tim_interval_end(&state->whole, &state->lap);
    if (error) {
        abandon_lap(state);
    } else {
        follow_reset(self);
        tim_event_lap_close(state->lap, self, &state->account);
        self->laps++;
    }
    state->lap = NULL;
    /* Most programs have regions that never touch the GPU. */
    __atomic_store_n(error == TIM_EVENT_NO_CONTEXT ? &has_lacked_context : &has_had_context, true,
                     __ATOMIC_RELAXED);
    if (error && error != TIM_EVENT_NO_CONTEXT)
        tim_events_explain_loss(error);
    timemory_gotcha_suppress(false);
}

void tim_events_get(struct timemory_instance *self)
{
    union timemory_number *total = (union timemory_number *) self->total;
    uint64_t lost_laps;
    int64_t ns;

    timemory_gotcha_suppress(true);
    follow_reset(self);
    tim_event_account_take(&((struct tim_event_state *) self->state)->account, &ns, &lost_laps);
    timemory_gotcha_suppress(false);
    total->integer += ns;
    self->laps -= lost_laps;
    self->result->real = (double) total->integer / tim_recorder()->unit(&tim_event_value, NULL, 0);
}

void tim_events_destroy(struct timemory_instance *self)
{
    tim_event_account_clear(&((struct tim_event_state *) self->state)->account);
}

void tim_events_finalize(const struct timemory_component *component)
{
    if (__atomic_load_n(&has_lacked_context, __ATOMIC_RELAXED) &&
        !__atomic_load_n(&has_had_context, __ATOMIC_RELAXED))
        tim_recorder()->warn("%s measured nothing: there is no device, or no region ended while "
                             "its thread was using one",
                             component->name);
}
