#include "common/range.h"

#include <stdlib.h>
#include <string.h>

static __thread struct tim_range *latest;

/* How many ranges, in all lists, another thread has closed. */
static unsigned strays;

static bool is_joined(const struct tim_range *range)
{
    for (struct tim_range *other = latest; other && range->kind->joins_equals;
         other = other->earlier)
        if (other != range && other->kind == range->kind && strcmp(other->text, range->text) == 0)
            return true;
    return false;
}

static void begin(struct tim_range *range)
{
    if (!is_joined(range))
        range->kind->begin(range);
    __atomic_store_n(&range->is_begun, true, __ATOMIC_RELEASE);
}

static void end(struct tim_range *range)
{
    if (__atomic_exchange_n(&range->is_begun, false, __ATOMIC_ACQ_REL) && !is_joined(range))
        range->kind->end(range);
}

static bool is_over(const struct tim_range *range)
{
    return __atomic_load_n(&range->is_over, __ATOMIC_ACQUIRE);
}

static void end_in_order(struct tim_range *range)
{
    const struct tim_tool *tool = range->kind->tool;
    bool is_nested = tool->order == TIM_NESTED;
    for (struct tim_range *inner = latest; is_nested && inner != range; inner = inner->earlier)
        if (inner->kind->tool == tool)
            end(inner);
    end(range);
    for (struct tim_range *inner = range->later; is_nested && inner; inner = inner->later)
        if (inner->kind->tool == tool && !is_over(inner))
            begin(inner);
}

static void release(struct tim_range *range)
{
    if (__atomic_sub_fetch(&range->holders, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    if (is_over(range))
        __atomic_sub_fetch(&strays, 1, __ATOMIC_RELAXED);
    free(range);
}

static void take_off_list(struct tim_range *range)
{
    if (tim_tool_enter(range->kind->tool)) {
        end_in_order(range);
        tim_tool_leave(range->kind->tool);
    }
    *(range->later ? &range->later->earlier : &latest) = range->earlier;
    if (range->earlier)
        range->earlier->later = range->later;
}

static void end_own(bool only_strays)
{
    if ((only_strays && !__atomic_load_n(&strays, __ATOMIC_RELAXED)) || tim_tool_is_entered())
        return;
    for (struct tim_range *range = latest, *earlier; range; range = earlier) {
        earlier = range->earlier;
        if (!only_strays || is_over(range)) {
            take_off_list(range);
            release(range);
        }
    }
}

void tim_ranges_end_thread(void)
{
    timemory_gotcha_suppress(true);
    end_own(false);
    timemory_gotcha_suppress(false);
}

struct tim_range *tim_range_open(const struct tim_range_kind *kind, const char *text,
                                 uint64_t number)
{
    end_own(true);
    if (!tim_tool_enter(kind->tool))
        return NULL;
    size_t size = strlen(text) + 1;
    struct tim_range *range = malloc(sizeof *range + size);
    if (range) {
        *range = (struct tim_range){ kind, number, .earlier = latest, .holders = 2 };
        memcpy(range->text, text, size);
        if (latest)
            latest->later = range;
        latest = range;
        begin(range);
    } else {
        tim_recorder()->warn("out of memory; %s misses a region", kind->tool->name);
    }
    tim_tool_leave(kind->tool);
    return range;
}

/* Its own thread is gone, or takes it off the list at its next marker. */
static void close_from_outside(struct tim_range *range)
{
    struct tim_tool *tool = range->kind->tool;
    if (__atomic_load_n(&range->is_begun, __ATOMIC_ACQUIRE) && tim_tool_enter(tool)) {
        if (tool->order == TIM_ANYWHERE)
            end(range);
        else
            tim_recorder()->warn("a region ended on another thread than it began on; for %s it "
                                 "lasts until that thread's next marker",
                                 tool->name);
        tim_tool_leave(tool);
    }
    __atomic_add_fetch(&strays, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&range->is_over, true, __ATOMIC_RELEASE);
    release(range);
}

void tim_range_close(struct tim_range **place)
{
    struct tim_range *range = *place;
    if (!range || tim_recorder()->is_ending_abruptly())
        return;
    *place = NULL;
    timemory_gotcha_suppress(true);
    end_own(true);
    struct tim_range *own = tim_tool_is_entered() ? NULL : latest; /* the list may be in use */
    while (own && own != range)
        own = own->earlier;
    if (own) {
        take_off_list(range);
        free(range);
    } else {
        close_from_outside(range);
    }
    timemory_gotcha_suppress(false);
}

void tim_range_start(struct timemory_instance *self)
{
    *(struct tim_range **) self->state = tim_range_open(self->component->data, self->label, 0);
}

void tim_range_stop(struct timemory_instance *self)
{
    tim_range_close(self->state);
}
