/* When components' life-cycle hooks run. */
#ifndef TIM_RECORD_LIFE_H
#define TIM_RECORD_LIFE_H

#include "record/thread.h"

void tim_life_initialize(struct tim_thread *self, const struct timemory_component *component);

/* Before the component is used. The thread is claimed, or NULL if it cannot be. */
static inline void tim_life_before_use(struct tim_thread *self,
                                       const struct timemory_component *component)
{
    if (TIM_UNLIKELY(!self || !tim_selection_has(&self->used_components, component->enumerator)))
        tim_life_initialize(self, component);
}

void tim_life_end_thread(struct tim_thread *self);
void tim_life_end_process(void);

#endif
