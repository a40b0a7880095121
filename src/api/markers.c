/* Regions, records and call sites in full: any components, hooks, pauses and ends out of order. */
#include "api/core.h"

#include "api/ranks.h"
#include "base/log.h"
#include "os/fork.h"
#include "record/frames.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/stack.h"
#include "record/ticks.h"
#include "settings/settings.h"

#define LONGEST_QUOTED_LABEL 200

static struct tim_selection select_components(const struct tim_components *components)
{
    struct tim_selection selection = tim_components_parse(components->list);
    for (int i = 0; !components->list && components->numbers && i < components->count; i++) {
        const struct timemory_component *component = tim_component_at(components->numbers[i]);
        /* A number that we do not know may mean something to a hook. */
        tim_selection_add(&selection, component ? component->enumerator : components->numbers[i]);
    }
    return selection;
}

void tim_api_edit_stack(enum tim_stack_edit edit, const struct tim_components *components)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    struct tim_selection given = select_components(components);
    if (edit == TIM_STACK_SET_DEFAULT)
        tim_stack_set_default(self, &given);
    else if (edit == TIM_STACK_PUSH)
        tim_stack_push(self, &given);
    else if (edit == TIM_STACK_POP)
        tim_stack_pop(self);
    else
        tim_stack_edit_top(self, &given, edit == TIM_STACK_ADD);
    tim_thread_leave(self);
}

/* The hook is the host's code, so the thread is released while it runs. */
static void enter_hook(struct tim_thread *self)
{
    self->in_hook = true;
    tim_thread_update_fast_set(self);
    tim_thread_leave(self);
}

static void leave_hook(struct tim_thread *self)
{
    self->in_hook = false;
    tim_thread_update_fast_set(self);
}

static uint64_t call_create_hook(struct tim_thread *self, timemory_create_func_t hook,
                                 const char *name, const struct tim_components *components)
{
    int numbers[TIM_MAX_COMPONENTS];
    int count = 0;
    if (components && !components->list) {
        for (; components->numbers && count < TIM_MIN(components->count, TIM_MAX_COMPONENTS);
             count++)
            numbers[count] = components->numbers[count];
    } else {
        const struct tim_lineup *top = components ? NULL : tim_stack_top(self);
        struct tim_selection selection = components ? select_components(components)
                                         : top      ? top->selection
                                                    : (struct tim_selection){ 0 };
        for (int n = tim_selection_next(&selection, 0); n >= 0;
             n = tim_selection_next(&selection, n + 1))
            numbers[count++] = n;
    }
    uint64_t id = UINT64_MAX;
    enter_hook(self);
    hook(tim_name_of(name).text, &id, count, numbers);
    leave_hook(self);
    return id;
}

static struct tim_set *set_for(struct tim_thread *self, const struct tim_components *components,
                               unsigned flags)
{
    if (flags & TIM_RECORD_AUTO_TIMER)
        return tim_lineup_resolve(tim_lineup_for_auto_timers(), self->ready_state);
    if (!components)
        return tim_stack_set(self);
    struct tim_selection selection = select_components(components);
    return tim_lineup_resolve(tim_lineup_of(&selection), self->ready_state);
}

uint64_t tim_api_begin_record(const char *text, const struct tim_components *components,
                              unsigned flags)
{
    bool heeds_pause = !(flags & TIM_RECORD_EVEN_PAUSED);
    struct tim_thread *self = heeds_pause && TIM_LOAD(tim_paused) ? NULL : tim_thread_enter();
    if (!self)
        return UINT64_MAX;
    /* Entering may have been what read the settings. */
    bool refused =
        heeds_pause && (TIM_LOAD(tim_paused) || (flags & TIM_RECORD_HOOKED && self->in_hook));
    timemory_create_func_t hook = TIM_LOAD(timemory_create_function);
    if (!refused && hook && flags & TIM_RECORD_HOOKED && !self->in_hook)
        return call_create_hook(self, hook, text, components);

    struct tim_name name = tim_name_of(text);
    const struct tim_frame *frame =
        refused ? NULL
                : tim_region_open(self, TIM_KIND_RECORD, &name, set_for(self, components, flags));
    uint64_t id = frame ? frame->key >> TIM_KEY_ID_SHIFT : UINT64_MAX;
    tim_thread_leave(self);
    return id;
}

void tim_api_end_record(uint64_t id, unsigned flags)
{
    tim_api_end_record_at(id, flags, tim_ticks());
}

void tim_api_end_record_at(uint64_t id, unsigned flags, uint64_t now)
{
    struct tim_thread *self = id == UINT64_MAX ? NULL : tim_thread_enter();
    if (!self)
        return;
    timemory_delete_func_t hook = TIM_LOAD(timemory_delete_function);
    if (hook && flags & TIM_RECORD_HOOKED && !self->in_hook) {
        enter_hook(self);
        hook(id);
        leave_hook(self);
        return;
    }
    struct tim_frame *frame = tim_frames_find_record(self, id);
    if (frame)
        tim_region_close(self, frame, now);
    tim_thread_leave(self);
}

/* Returns whether the region has a frame. */
static bool open_region(struct tim_thread *self, const char *text)
{
    bool refused = TIM_LOAD(tim_paused) || self->in_hook;
    timemory_create_func_t hook = refused ? NULL : TIM_LOAD(timemory_create_function);
    uint64_t id = UINT64_MAX;
    if (hook) {
        id = call_create_hook(self, hook, text, NULL);
        if (!(self = tim_thread_enter()))
            return false;
    }
    struct tim_name name = tim_name_of(text);
    struct tim_frame *frame =
        refused ? NULL
                : tim_region_open(self, TIM_KIND_REGION, &name, hook ? NULL : tim_stack_set(self));
    if (frame) {
        frame->foreign_id = id;
        frame->hooked = hook != NULL;
    }
    tim_thread_leave(self);
    return frame != NULL;
}

void tim_api_push_region(const char *text)
{
    struct tim_thread *self = TIM_LOAD(tim_paused) ? NULL : tim_thread_enter();
    /* A vfork child would leave the count to its parent. */
    if (!(self && open_region(self, text)) && (self || !tim_fork_memory_is_borrowed()))
        tim_cpu_add(&tim_local.skipped_pushes, 1);
}

/* Returns the id of a record that is still to be ended, or UINT64_MAX. */
static uint64_t close_region(struct tim_thread *self, struct tim_frame *frame, uint64_t now)
{
    tim_frame_make_general(frame);
    tim_frames_return_skipped(self, frame);
    if (!frame->hooked && TIM_LOAD(timemory_delete_function) && !self->in_hook) {
        /* The hook ends it, or not, as the record that 3.3 would have made of it. */
        frame->key = (frame->key & ~(uint64_t) TIM_KEY_KIND) | TIM_KIND_RECORD;
        return frame->foreign_id = tim_unique_id();
    }
    uint64_t id = frame->foreign_id;
    tim_region_close(self, frame, now);
    return id;
}

void tim_api_pop_region(const char *text)
{
    if (tim_skipped_regions()) {
        tim_cpu_add(&tim_local.skipped_pops, 1);
        return;
    }
    uint64_t now = tim_ticks();
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    struct tim_name name = tim_name_of(text);
    struct tim_frame *frame = tim_frames_find_name(self, TIM_KIND_REGION, name.hash);
    uint64_t id = frame ? close_region(self, frame, now) : UINT64_MAX;
    if (!frame && !tim_frames_take_skipped(self) && tim_setting_flag(TIM_SETTING_ENABLED) &&
        !tim_fork_memory_is_borrowed() && !tim_ranks_ended_regions())
        tim_warn("timemory_pop_region(\"%.*s\"): no such region is open on this thread",
                 LONGEST_QUOTED_LABEL, name.text);
    tim_thread_leave(self);
    if (id != UINT64_MAX)
        tim_api_end_record(id, TIM_RECORD_HOOKED);
}

static struct tim_name name_of_site(struct timemory_site *site)
{
    struct tim_label *label = TIM_ACQUIRE(site->key);
    if (label)
        return tim_name_of_label(label);
    struct tim_name name = tim_name_of(site->label);
    TIM_PUBLISH(site->key, tim_name_intern(&name, TIM_NEED_ROWS));
    return name;
}

struct timemory_site *tim_api_begin_site(struct timemory_site *site)
{
    struct tim_thread *self = site && !TIM_LOAD(tim_paused) ? tim_thread_enter() : NULL;
    if (!self)
        return NULL;
    struct tim_name name = name_of_site(site);
    bool opened =
        !TIM_LOAD(tim_paused) && tim_region_open(self, TIM_KIND_SITE, &name, tim_stack_set(self));
    tim_thread_leave(self);
    return opened ? site : NULL;
}

void tim_api_end_site(struct timemory_site *site)
{
    uint64_t now = tim_ticks();
    struct tim_thread *self = site ? tim_thread_enter() : NULL;
    if (!self)
        return;
    struct tim_frame *frame = tim_frames_find_name(self, TIM_KIND_SITE, name_of_site(site).hash);
    if (frame)
        tim_region_close(self, frame, now);
    tim_thread_leave(self);
}

const char *tim_api_keep_label(const char *text)
{
    const struct tim_label *label = tim_name_intern_or_overflow(text);
    return label ? label->text : TIM_OVERFLOW_LABEL;
}

const char *tim_api_keep_span(const char *text, size_t length)
{
    length = TIM_MIN(length, TIM_MAX_LABEL_LENGTH + 1); /* still too long, and so warned of */
    struct tim_name name = { text, length, tim_hash_text(text, length) };
    const struct tim_label *label = tim_name_intern(&name, TIM_NEED_ROWS);
    if (!label)
        tim_budget_warn();
    return label ? label->text : TIM_OVERFLOW_LABEL;
}
