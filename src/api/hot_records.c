/* Records, which are ended by id. */
#include "api/hot.h"

static TIM_NOINLINE uint64_t begin_in_full(const char *name)
{
    return tim_core()->begin_record(name, NULL, TIM_RECORD_HOOKED);
}

static TIM_NOINLINE void end_in_full(uint64_t id)
{
    tim_core()->end_record(id, TIM_RECORD_HOOKED);
}

static TIM_NOINLINE uint64_t begin_unguessed(const char *name, struct tim_thread *self)
{
    uint64_t id;
    bool opened = tim_hot_open_record(self, tim_hot_find(self, name, self->fast_set), true, &id);
    tim_thread_leave(self);
    return TIM_LIKELY(opened) ? id : begin_in_full(name);
}

TIM_INLINE uint64_t begin_record(const char *name)
{
    if (TIM_UNLIKELY(TIM_LOAD(tim_paused)))
        return UINT64_MAX;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!name || TIM_LOAD(timemory_create_function) ||
                     !(state = tim_thread_try_claim(self))))
        return begin_in_full(name);
    uint64_t id;
    if (TIM_UNLIKELY(
            !tim_hot_open_record(self, tim_hot_guess(self, name, self->fast_set), false, &id)))
        return begin_unguessed(name, self);
    tim_thread_release(self, state);
    return id;
}

uint64_t timemory_get_begin_record(const char *name)
{
    return begin_record(name);
}

void timemory_begin_record(const char *name, uint64_t *id)
{
    if (id) /* or it could never be ended */
        *id = begin_record(name);
}

void timemory_end_record(uint64_t id)
{
    if (TIM_UNLIKELY(id == UINT64_MAX))
        return;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(TIM_LOAD(timemory_delete_function) || !(state = tim_thread_try_claim(self)))) {
        end_in_full(id);
        return;
    }
    if (tim_hot_is_innermost_record(self, id)) {
        tim_hot_close_and_release(self, state, tim_cpu_counter());
        return;
    }
    tim_thread_release(self, state);
    end_in_full(id);
}
