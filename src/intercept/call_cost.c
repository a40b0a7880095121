#include "intercept/call_cost.h"

#include "record/frames.h"
#include "record/ticks.h"

/* In regions of a marker. A real program, with its cold caches and branches, pays more than a loop
 * does; bench/budget.py compares what follows from these with real slow-downs. */
#define REGIONS_PER_ENTRY 2.4 /* patched or wrapped */
#define REGIONS_PER_COMPILED 1.1
#define REGIONS_PER_IDLE_HOOKS 0.25
/* What leaving the inlined path costs around the part that is timed. An entry saves all registers.
 */
#define REGIONS_AROUND_ENTRY 2.5
#define REGIONS_AROUND_COMPILED 0.5

/* The words of a call. One that began on the inlined path has those of an earlier call. */
enum {
    RECORD_KEY,
    OPENING_TICKS,
    OPENED_AT,
    STANDS_FOR_BATCH,
    MADE_ROW
};

uint64_t tim_idle_hook_ticks;

static uint64_t region_ticks;
/* Waiting for a tree. The second is the part from before the thread's measured life. */
static uint64_t preparing_ticks;
static uint64_t early_ticks;

static uint64_t ticks_of(double regions)
{
    uint64_t ticks = TIM_LOAD(region_ticks);
    if (!ticks) {
        ticks = (uint64_t) tim_ticks_per_region() + 1;
        TIM_STORE(region_ticks, ticks);
        TIM_STORE(tim_idle_hook_ticks, (uint64_t) (REGIONS_PER_IDLE_HOOKS * (double) ticks));
    }
    return (uint64_t) (regions * (double) ticks);
}

static bool is_compiled(const struct tim_call *call)
{
    return call->link->hook->kind == TIM_HOOK_COMPILED;
}

static size_t rows_of(const struct tim_thread *self)
{
    return self->index_count + self->single_lap_nodes.count;
}

struct tim_cost_mark tim_cost_mark(const struct tim_thread *self)
{
    return (struct tim_cost_mark){
        .tick = tim_ticks(),
        .slow_ticks = self->tree ? self->tree->slow_ticks : 0,
        .rows = rows_of(self),
        .has_tree = self->tree != NULL,
        .ends_batch = self->key_limit && self->next_key == self->key_limit,
    };
}

/* Part of the time is in the tree's count already: that for rows and components. */
static uint64_t charge(struct tim_thread *self, const struct tim_call *call,
                       const struct tim_cost_mark *mark, uint64_t now)
{
    uint64_t ticks = ticks_of(is_compiled(call) ? REGIONS_AROUND_COMPILED : REGIONS_AROUND_ENTRY);
    if (self->tree && !mark->has_tree)
        return ticks; /* the rest went into creating the profile */
    ticks += tim_ticks_between(mark->tick, now);
    if (self->tree)
        self->tree->slow_ticks = mark->slow_ticks + ticks;
    return ticks;
}

void tim_cost_note_opening(struct tim_thread *self, struct tim_call *call,
                           const struct tim_cost_mark *mark)
{
    TIM_QUIET_FLOATS;
    call->words[RECORD_KEY] = call->record_key;
    call->words[OPENED_AT] = tim_ticks();
    call->words[OPENING_TICKS] = charge(self, call, mark, call->words[OPENED_AT]);
    call->words[STANDS_FOR_BATCH] = mark->ends_batch;
    call->words[MADE_ROW] = rows_of(self) != mark->rows;
    if (self->tree && TIM_LOAD(preparing_ticks)) {
        self->tree->earlier_ticks += TIM_EXCHANGE(early_ticks, 0);
        self->tree->slow_ticks += TIM_EXCHANGE(preparing_ticks, 0);
    }
}

void tim_cost_note_closing(struct tim_thread *self, const struct tim_call *call,
                           const struct tim_cost_mark *mark, const struct tim_node *node,
                           int64_t lap)
{
    TIM_QUIET_FLOATS;
    struct tim_call_cost cost = {
        .own = charge(self, call, mark, tim_ticks()),
        .inlined = ticks_of(is_compiled(call) ? REGIONS_PER_COMPILED : REGIONS_PER_ENTRY),
        .lap = (uint64_t) TIM_MAX(lap, 0),
        .node = node,
    };
    if (call->words[RECORD_KEY] == call->record_key) {
        cost.own += call->words[OPENING_TICKS];
        cost.stands_for_batch = call->words[STANDS_FOR_BATCH];
        cost.made_row = call->words[MADE_ROW];
        if (lap < 0)
            cost.lap = tim_ticks_between(call->words[OPENED_AT], mark->tick);
    }
    /* Readers count one region for each lap by themselves. */
    if (self->tree && cost.stands_for_batch)
        self->tree->slow_ticks += TIM_IDS_PER_BATCH * (cost.inlined - (node ? ticks_of(1) : 0));
    if (call->link->hook->note_cost)
        call->link->hook->note_cost(self, call->link, &cost);
}

void tim_cost_note_preparation(uint64_t start)
{
    uint64_t ticks = tim_ticks_between(start, tim_ticks());
    if (!tim_local.self->measuring)
        TIM_FETCH_ADD(early_ticks, ticks);
    TIM_FETCH_ADD(preparing_ticks, ticks);
}
