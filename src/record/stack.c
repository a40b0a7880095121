#include "record/stack.h"

#include "base/log.h"
#include "base/spelling.h"
#include "os/lock.h"
#include "settings/settings.h"

#define FIRST_CAPACITY 8
#define DEEPEST_STACK ((size_t) 1 << 20)

/* What the settings name, as of a generation. */
static struct {
    uint32_t generation;
    struct tim_lineup *lineup;
} named;

/* An entry of a stack with this bit is an argument of timemory_set_default, which the settings
 * override. It is in the pointer so that another thread can copy an entry in one piece. */
#define YIELDS 1U

static bool is_empty_list(const char *list)
{
    struct tim_word word;
    return !tim_word_next(&list, &word);
}

static struct tim_lineup *lineup_of_list(const char *list)
{
    struct tim_selection selection = tim_components_parse(list);
    return tim_lineup_of(&selection);
}

/* NULL if they name nothing. */
static struct tim_lineup *named_by_settings(const struct tim_thread *self)
{
    if (TIM_ACQUIRE(named.generation) != self->ready_state) {
        tim_lock();
        const char *list = tim_setting_text(TIM_SETTING_COMPONENTS);
        list = is_empty_list(list) ? tim_setting_text(TIM_SETTING_GLOBAL_COMPONENTS) : list;
        TIM_PUBLISH(named.lineup, is_empty_list(list) ? NULL : lineup_of_list(list));
        TIM_PUBLISH(named.generation, self->ready_state);
        tim_unlock();
    }
    return TIM_ACQUIRE(named.lineup);
}

static struct tim_lineup *lasting_lineup(struct tim_lineup **kept, const char *list)
{
    if (!TIM_ACQUIRE(*kept))
        TIM_PUBLISH(*kept, lineup_of_list(list));
    return TIM_ACQUIRE(*kept);
}

struct tim_lineup *tim_lineup_for_traces(void)
{
    static struct tim_lineup *kept;
    return lasting_lineup(&kept, "user_trace_bundle");
}

struct tim_lineup *tim_lineup_for_auto_timers(void)
{
    static struct tim_lineup *kept;
    return lasting_lineup(&kept, "wall_clock cpu_clock cpu_util peak_rss user_global_bundle");
}

void tim_stack_forget_set(struct tim_thread *self)
{
    self->set = NULL;
    tim_thread_update_fast_set(self);
}

struct tim_set *tim_stack_set(struct tim_thread *self)
{
    if (!self->set) {
        self->set = tim_lineup_resolve(tim_stack_top(self), self->ready_state);
        tim_thread_update_fast_set(self);
    }
    return self->set;
}

/* Outgrown stacks are not freed, since a new thread may be copying one. */
static bool reserve(struct tim_thread *self, size_t count)
{
    if (count <= self->stack_capacity)
        return true;
    size_t capacity = TIM_MAX(2 * count, FIRST_CAPACITY);
    uintptr_t *stack =
        count <= DEEPEST_STACK ? tim_allocate_forever(capacity * sizeof *stack) : NULL;
    if (!stack)
        return false;
    for (size_t i = 0; i < self->stack_depth; i++)
        stack[i] = self->stack[i];
    TIM_PUBLISH(self->stack, stack);
    self->stack_capacity = capacity;
    return true;
}

static bool append(struct tim_thread *self, uintptr_t entry)
{
    if (!reserve(self, self->stack_depth + 1))
        return false;
    TIM_PUBLISH(self->stack[self->stack_depth], entry);
    TIM_PUBLISH(self->stack_depth, self->stack_depth + 1);
    return true;
}

/* A stack is empty until its first use. It then starts as a copy of the first that was ever used.
 */
static bool has_bottom(struct tim_thread *self)
{
    static struct tim_thread *first_user;

    if (self->stack_depth > 0)
        return true;
    struct tim_thread *model = NULL;
    size_t count = TIM_REPLACE(first_user, &model, self) ? 0 : TIM_ACQUIRE(model->stack_depth);
    const uintptr_t *stack = count ? TIM_ACQUIRE(model->stack) : NULL;
    for (size_t i = 0; i < count; i++)
        append(self, TIM_ACQUIRE(stack[i]));
    return self->stack_depth > 0 || append(self, YIELDS);
}

void tim_stack_reset(struct tim_thread *self)
{
    TIM_STORE(self->stack_depth, 0);
    self->lost_pushes = 0;
}

struct tim_lineup *tim_stack_top(struct tim_thread *self)
{
    uintptr_t entry = has_bottom(self) ? self->stack[self->stack_depth - 1] : YIELDS;
    struct tim_lineup *lineup = entry & YIELDS ? named_by_settings(self) : NULL;
    if (!lineup)
        lineup = (struct tim_lineup *) (entry & ~(uintptr_t) YIELDS);
    return lineup ? lineup : lineup_of_list("wall_clock");
}

void tim_stack_push(struct tim_thread *self, const struct tim_selection *selection)
{
    if (self->lost_pushes || !has_bottom(self) ||
        !append(self, (uintptr_t) tim_lineup_of(selection))) {
        self->lost_pushes++;
        tim_warn("the stack of components is full; further pushes are ignored");
    }
    tim_stack_forget_set(self);
}

void tim_stack_pop(struct tim_thread *self)
{
    if (self->lost_pushes)
        self->lost_pushes--;
    else if (has_bottom(self) && self->stack_depth > 1)
        TIM_PUBLISH(self->stack_depth, self->stack_depth - 1);
    tim_stack_forget_set(self);
}

void tim_stack_edit_top(struct tim_thread *self, const struct tim_selection *selection, bool add)
{
    const struct tim_lineup *top = tim_stack_top(self);
    if (!top || !has_bottom(self))
        return;
    struct tim_selection edited = top->selection;
    if (add)
        tim_selection_join(&edited, selection);
    else
        tim_selection_subtract(&edited, selection);
    TIM_PUBLISH(self->stack[self->stack_depth - 1], (uintptr_t) tim_lineup_of(&edited));
    tim_stack_forget_set(self);
}

void tim_stack_set_default(struct tim_thread *self, const struct tim_selection *selection)
{
    bool empty = tim_selection_next(selection, 0) < 0;
    if (has_bottom(self))
        TIM_PUBLISH(self->stack[0], (uintptr_t) (empty ? NULL : tim_lineup_of(selection)) | YIELDS);
    tim_stack_forget_set(self);
}
