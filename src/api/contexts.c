#include "api/core.h"

#include "base/log.h"
#include "record/context.h"

void tim_api_context_capture(struct timemory_context *context)
{
    if (!context)
        return;
    *context = (struct timemory_context){ { 0 } };
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        tim_context_capture(self, context);
        tim_thread_leave(self);
    }
}

void tim_api_context_enter(const struct timemory_context *context)
{
    static const struct timemory_context top;

    struct tim_thread *self = tim_thread_enter();
    if (self) {
        tim_context_enter(self, context ? context : &top);
        tim_thread_leave(self);
    }
}

void tim_api_context_leave(void)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    if (!tim_context_leave(self))
        tim_warn("timemory_context_leave: this thread has entered no context");
    tim_thread_leave(self);
}
