#include "record/proxy.h"

#include "os/fork.h"
#include "record/clear.h"
#include "record/delay.h"
#include "record/node.h"
#include "record/recorder.h"

struct proxy {
    struct tim_thread thread;
    struct tim_tree_record tree; /* not in the profile */
};

static struct proxy *create(uint32_t tree)
{
    struct proxy *proxy = tim_allocate_forever(sizeof *proxy);
    if (!proxy || !(proxy->thread.root = tim_allocate_forever(sizeof(struct tim_node))))
        return NULL;
    struct tim_thread *self = &proxy->thread;
    self->state = TIM_STATE_BUSY;
    self->epoch = tim_fork_epoch();
    tim_node_reset_tree(self, tree);
    proxy->tree.clearings = tim_clear_count();
    self->tree = &proxy->tree;
    self->measuring = true;
    return proxy;
}

struct tim_thread *tim_proxy_in(struct tim_thread **place, const struct tim_thread *other)
{
    struct tim_thread *self = *place;
    if (!self || self->epoch != tim_fork_epoch()) {
        struct proxy *proxy = create(other->appender.tree);
        if (!proxy)
            return NULL;
        self = *place = &proxy->thread;
    }
    self->is_delayed = tim_delay_is_running();
    self->ready_state = tim_recorder_generation();
    tim_clear_catch_up(self);
    return self;
}
