#include "record/throttle.h"

#include "record/ticks.h"
#include "settings/settings.h"

struct batch {
    uint64_t name_hash;
    uint64_t ticks;
    int64_t laps;
    bool throttled;
};

static struct batch *find(const struct tim_thread *self, uint64_t name_hash)
{
    size_t probe = 0;
    return tim_table_next(&self->throttles, name_hash, &probe);
}

static TIM_COLD struct batch *add(struct tim_thread *self, uint64_t name_hash)
{
    /* A reused tree's table starts again, so charging for it again would add up without end. */
    if (!tim_budget_take(self->throttles.count < self->most_throttles ? 0
                                                                      : 2 * sizeof(struct batch),
                         TIM_NEED_ROWS))
        return NULL;
    struct batch *batch = tim_arena_allocate(&self->throttle_arena, sizeof *batch);
    if (!batch)
        return NULL;
    batch->name_hash = name_hash;
    if (!tim_table_add(&self->throttles, &self->throttle_arena, &batch->name_hash))
        return NULL;
    self->most_throttles = TIM_MAX(self->most_throttles, self->throttles.count);
    return batch;
}

bool tim_throttle_is_on(const struct tim_thread *self, uint64_t name_hash)
{
    const struct batch *batch = find(self, name_hash);
    return batch && batch->throttled;
}

void tim_throttle_count_lap(struct tim_thread *self, uint64_t name_hash, uint64_t ticks)
{
    int64_t batch_size = tim_setting_integer(TIM_SETTING_THROTTLE_COUNT);
    struct batch *batch = find(self, name_hash);
    if (batch_size <= 0 || (!batch && !(batch = add(self, name_hash))))
        return;
    batch->ticks += ticks;
    if (++batch->laps < batch_size)
        return;
    TIM_QUIET_FLOATS;
    double mean_ns = (double) batch->ticks * tim_ticks_rate(tim_ticks()) / (double) batch->laps;
    batch->throttled |= mean_ns < (double) tim_setting_integer(TIM_SETTING_THROTTLE_VALUE);
    batch->ticks = 0;
    batch->laps = 0;
}

void tim_throttle_reset(struct tim_thread *self, uint64_t name_hash)
{
    struct batch *batch = find(self, name_hash);
    if (batch)
        *batch = (struct batch){ .name_hash = name_hash };
}

void tim_throttle_forget_all(struct tim_thread *self)
{
    tim_arena_free(&self->throttle_arena);
    self->throttles = (struct tim_table){ 0 };
}
