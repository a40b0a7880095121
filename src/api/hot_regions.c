/* Regions that are pushed and popped by name. */
#include "api/hot.h"

static TIM_NOINLINE void push_in_full(const char *name)
{
    tim_core()->push_region(name);
}

static TIM_NOINLINE void pop_in_full(const char *name)
{
    tim_core()->pop_region(name);
}

static TIM_NOINLINE void push_by_hash(const char *name, struct tim_thread *self)
{
    struct tim_node *node =
        self->fast_set != TIM_NO_SET ? tim_fast_find(self, name, self->fast_set) : NULL;
    bool opened = node && tim_fast_open(self, node, TIM_KIND_REGION, true);
    tim_thread_leave(self);
    if (TIM_UNLIKELY(!opened))
        push_in_full(name);
}

static TIM_NOINLINE void push_unguessed(const char *name, struct tim_thread *self)
{
    struct tim_node *node = tim_fast_guess_again(self, name, self->fast_set);
    if (TIM_LIKELY(node && tim_fast_open(self, node, TIM_KIND_REGION, true)))
        tim_thread_leave(self);
    else
        push_by_hash(name, self);
}

void timemory_push_region(const char *name)
{
    if (TIM_FIRST_IN_LINE(TIM_LOAD(tim_paused))) {
        tim_cpu_add(&tim_local.skipped_pushes, 1);
        return;
    }
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!name || tim_may_have_skipped() || TIM_LOAD(timemory_create_function) ||
                     !(state = tim_thread_try_claim(self)))) {
        push_in_full(name);
        return;
    }
    struct tim_node *node = tim_hot_guess(self, name, self->fast_set);
    if (TIM_LIKELY(node && tim_fast_open(self, node, TIM_KIND_REGION, false)))
        tim_thread_release(self, state);
    else
        push_unguessed(name, self);
}

void timemory_pop_region(const char *name)
{
    if (TIM_FIRST_IN_LINE(tim_has_surely_skipped())) {
        tim_cpu_add(&tim_local.skipped_pops, 1);
        return;
    }
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!name || tim_may_have_skipped() || TIM_LOAD(timemory_delete_function) ||
                     !(state = tim_thread_try_claim(self)))) {
        pop_in_full(name);
        return;
    }
    if (TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_REGION) &&
                   tim_label_is(self->top->node->label, name))) {
        tim_hot_close_and_release(self, state, tim_cpu_counter());
        return;
    }
    tim_thread_release(self, state);
    pop_in_full(name);
}

/* A label too long for the stack is terminated once, in the copy that the recorder keeps anyway. */
static TIM_NOINLINE void pass_span(const char *name, size_t length, void (*marker)(const char *))
{
    char text[256];
    if (!name || length >= sizeof text) {
        marker(name ? tim_core()->keep_span(name, length) : NULL);
        return;
    }
    memcpy(text, name, length);
    text[length] = '\0';
    marker(text);
}

static TIM_NOINLINE void push_span_unguessed(const char *name, size_t length,
                                             struct tim_thread *self)
{
    struct tim_node *node = tim_fast_find_span(self, name, length);
    bool opened = node && tim_fast_open(self, node, TIM_KIND_REGION, true);
    tim_thread_leave(self);
    if (TIM_UNLIKELY(!opened))
        pass_span(name, length, push_in_full);
}

/* These two compare the label where it is. Reading back a fresh copy would stall on its stores. */
void timemory_push_padded_region(const char *name, size_t size)
{
    if (TIM_FIRST_IN_LINE(TIM_LOAD(tim_paused))) {
        tim_cpu_add(&tim_local.skipped_pushes, 1);
        return;
    }
    size_t length = TIM_LIKELY(name) ? tim_padded_length(name, size) : 0;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!name || tim_may_have_skipped() || TIM_LOAD(timemory_create_function) ||
                     !(state = tim_thread_try_claim(self)))) {
        pass_span(name, length, push_in_full);
        return;
    }
    struct tim_node *node = tim_fast_guess(self, self->fast_set);
    if (TIM_LIKELY(node && tim_label_is_span(node->label, name, length) &&
                   tim_fast_open(self, node, TIM_KIND_REGION, false)))
        tim_thread_release(self, state);
    else
        push_span_unguessed(name, length, self);
}

void timemory_pop_padded_region(const char *name, size_t size)
{
    if (TIM_FIRST_IN_LINE(tim_has_surely_skipped())) {
        tim_cpu_add(&tim_local.skipped_pops, 1);
        return;
    }
    size_t length = TIM_LIKELY(name) ? tim_padded_length(name, size) : 0;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_LIKELY(name && !tim_may_have_skipped() && !TIM_LOAD(timemory_delete_function) &&
                   (state = tim_thread_try_claim(self)))) {
        if (TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_REGION) &&
                       tim_label_is_span(self->top->node->label, name, length))) {
            tim_hot_close_and_release(self, state, tim_cpu_counter());
            return;
        }
        tim_thread_release(self, state);
    }
    pass_span(name, length, pop_in_full);
}
