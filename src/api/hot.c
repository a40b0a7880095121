#include "api/hot.h"

#include "record/region.h"

TIM_NOINLINE void tim_hot_close_innermost(struct tim_thread *self, uint64_t now)
{
    tim_region_close(self, self->top, now);
    tim_thread_leave(self);
}

TIM_NOINLINE struct tim_node *tim_hot_find(struct tim_thread *self, const char *name, uint32_t set)
{
    struct tim_node *node = tim_fast_guess_again(self, name, set);
    return node ? node : tim_fast_find(self, name, set);
}
