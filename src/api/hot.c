/* The exported markers that have an inlined path. All else leaves by a tail call, so that the usual
 * case saves no registers. A copy of the library that does not record never has a ready thread. */
#include "api/core.h"

#include "api/bundle.h"
#include "record/fast.h"
#include "record/recorder.h"
#include "record/region.h"

/* A paused marker has no time for a taken branch, where one that reads the clock hides it. */
#define FIRST_IN_LINE(condition) __builtin_expect_with_probability(!!(condition), 1, 0.6)

static TIM_NOINLINE void push_in_full(const char *name)
{
    tim_core()->push_region(name);
}

static TIM_NOINLINE void pop_in_full(const char *name)
{
    tim_core()->pop_region(name);
}

static TIM_NOINLINE uint64_t begin_in_full(const char *name)
{
    return tim_core()->begin_record(name, NULL, TIM_RECORD_HOOKED);
}

static TIM_NOINLINE void end_in_full(uint64_t id)
{
    tim_core()->end_record(id, TIM_RECORD_HOOKED);
}

static TIM_NOINLINE struct timemory_site *begin_site_in_full(struct timemory_site *site)
{
    return tim_core()->begin_site(site);
}

static TIM_NOINLINE void end_site_in_full(struct timemory_site *site)
{
    tim_core()->end_site(site);
}

static TIM_NOINLINE void close_innermost(struct tim_thread *self, uint64_t now)
{
    tim_region_close(self, self->top, now);
    tim_thread_leave(self);
}

TIM_INLINE void close_and_release(struct tim_thread *self, uint32_t state, uint64_t now)
{
    if (TIM_LIKELY(tim_fast_close(self, now)))
        tim_thread_release(self, state);
    else
        close_innermost(self, now);
}

TIM_INLINE struct tim_node *guess_by_name(const struct tim_thread *self, const char *name,
                                          uint32_t set)
{
    struct tim_node *node = tim_fast_guess(self, set);
    return TIM_LIKELY(node && tim_label_is(node->label, name)) ? node : NULL;
}

static TIM_NOINLINE void push_by_hash(const char *name, struct tim_thread *self)
{
    struct tim_node *node = tim_fast_find(self, name, self->fast_set);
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
    if (FIRST_IN_LINE(TIM_LOAD(tim_paused))) {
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
    struct tim_node *node = guess_by_name(self, name, self->fast_set);
    if (TIM_LIKELY(node && tim_fast_open(self, node, TIM_KIND_REGION, false)))
        tim_thread_release(self, state);
    else
        push_unguessed(name, self);
}

void timemory_pop_region(const char *name)
{
    if (FIRST_IN_LINE(tim_has_surely_skipped())) {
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
        close_and_release(self, state, tim_cpu_counter());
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
    if (FIRST_IN_LINE(TIM_LOAD(tim_paused))) {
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
    if (FIRST_IN_LINE(tim_has_surely_skipped())) {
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
            close_and_release(self, state, tim_cpu_counter());
            return;
        }
        tim_thread_release(self, state);
    }
    pass_span(name, length, pop_in_full);
}

/* `node` may be NULL. */
TIM_INLINE bool open_record(struct tim_thread *self, struct tim_node *node, bool learn,
                            uint64_t *id)
{
    uint64_t key = self->next_key;
    if (TIM_UNLIKELY(!node || key == self->key_limit ||
                     !tim_fast_open(self, node, TIM_KIND_RECORD, learn)))
        return false;
    self->next_key = key + (1U << TIM_KEY_ID_SHIFT);
    *id = key >> TIM_KEY_ID_SHIFT;
    return true;
}

static TIM_NOINLINE struct tim_node *find_by_name(struct tim_thread *self, const char *name,
                                                  uint32_t set)
{
    struct tim_node *node = tim_fast_guess_again(self, name, set);
    return node ? node : tim_fast_find(self, name, set);
}

static TIM_NOINLINE uint64_t begin_unguessed(const char *name, struct tim_thread *self)
{
    uint64_t id;
    bool opened = open_record(self, find_by_name(self, name, self->fast_set), true, &id);
    tim_thread_leave(self);
    return TIM_LIKELY(opened) ? id : begin_in_full(name);
}

TIM_INLINE bool is_innermost_record(const struct tim_thread *self, uint64_t id)
{
    return TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_RECORD) &&
                      self->top->key >> TIM_KEY_ID_SHIFT == id);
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
    if (TIM_UNLIKELY(!open_record(self, guess_by_name(self, name, self->fast_set), false, &id)))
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
    if (is_innermost_record(self, id)) {
        close_and_release(self, state, tim_cpu_counter());
        return;
    }
    tim_thread_release(self, state);
    end_in_full(id);
}

static TIM_NOINLINE struct timemory_site *begin_site_unguessed(struct timemory_site *site,
                                                               struct tim_thread *self)
{
    const struct tim_label *label = TIM_ACQUIRE(site->key);
    struct tim_node *node = label ? tim_fast_find_label(self, label) : NULL;
    bool opened = node && tim_fast_open(self, node, TIM_KIND_SITE, true);
    tim_thread_leave(self);
    return TIM_LIKELY(opened) ? site : begin_site_in_full(site);
}

struct timemory_site *timemory_site_begin(struct timemory_site *site)
{
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!site || TIM_LOAD(tim_paused) || !(state = tim_thread_try_claim(self))))
        return begin_site_in_full(site);
    struct tim_node *node = tim_fast_guess(self, self->fast_set);
    if (TIM_UNLIKELY(!node || node->label != TIM_LOAD(site->key) ||
                     !tim_fast_open(self, node, TIM_KIND_SITE, false)))
        return begin_site_unguessed(site, self);
    tim_thread_release(self, state);
    return site;
}

void timemory_site_end(struct timemory_site *site)
{
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!site || !(state = tim_thread_try_claim(self)))) {
        end_site_in_full(site);
        return;
    }
    if (TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_SITE) &&
                   self->top->node->label == TIM_LOAD(site->key))) {
        close_and_release(self, state, tim_cpu_counter());
        return;
    }
    tim_thread_release(self, state);
    end_site_in_full(site);
}

static TIM_NOINLINE void begin_bundle_in_full(struct timemory_bundle *bundle,
                                              struct timemory_bundle_type *type, const char *label)
{
    tim_core()->bundle_begin(bundle, type, label);
}

static TIM_NOINLINE void begin_bundle_unguessed(struct timemory_bundle *bundle,
                                                struct timemory_bundle_type *type,
                                                const char *label, uint64_t fast)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    struct tim_thread *self = tim_local.self;
    struct tim_node *node =
        fast >> 32 == self->ready_state ? find_by_name(self, label, (uint32_t) fast) : NULL;
    bool opened = open_record(self, node, true, &inside->record);
    tim_thread_leave(self);
    if (TIM_LIKELY(opened))
        inside->label = node->label;
    else
        begin_bundle_in_full(bundle, type, label);
}

static TIM_NOINLINE void begin_running_bundle(struct timemory_bundle *bundle,
                                              struct timemory_bundle_type *type, const char *label,
                                              uint64_t fast)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!label || !self->can_inline || !(state = tim_thread_try_claim(self)))) {
        begin_bundle_in_full(bundle, type, label);
        return;
    }
    struct tim_node *node = guess_by_name(self, label, (uint32_t) fast);
    if (TIM_UNLIKELY(fast >> 32 != state || !open_record(self, node, false, &inside->record))) {
        begin_bundle_unguessed(bundle, type, label, fast);
        return;
    }
    inside->label = node->label;
    tim_thread_release(self, state);
}

void timemory_bundle_begin(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                           const char *label)
{
    struct tim_bundle_plan *plan = TIM_LIKELY(bundle && type) ? TIM_ACQUIRE(type->key) : NULL;
    if (TIM_UNLIKELY(!plan)) {
        begin_bundle_in_full(bundle, type, label);
        return;
    }
    *(struct tim_bundle *) bundle = (struct tim_bundle){ .plan = plan };
    if (!FIRST_IN_LINE(TIM_LOAD(tim_paused) | TIM_LOAD(*plan->tag_is_off)))
        begin_running_bundle(bundle, type, label, TIM_LOAD(plan->fast));
}

static TIM_NOINLINE void end_bundle_in_full(struct timemory_bundle *bundle)
{
    tim_core()->bundle_end(bundle);
}

void timemory_bundle_end(struct timemory_bundle *bundle)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (TIM_UNLIKELY(!inside || inside->body)) {
        end_bundle_in_full(bundle);
        return;
    }
    if (FIRST_IN_LINE(!inside->label)) {
        inside->plan = NULL;
        return;
    }
    struct tim_thread *self = tim_local.self;
    uint32_t state = tim_thread_try_claim(self);
    if (TIM_LIKELY(state) && is_innermost_record(self, inside->record)) {
        inside->plan = NULL;
        inside->label = NULL;
        close_and_release(self, state, tim_cpu_counter());
        return;
    }
    if (state)
        tim_thread_release(self, state);
    end_bundle_in_full(bundle);
}
