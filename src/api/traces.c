/* The interface for instrumenters. */
#include "api/core.h"

#include "base/log.h"
#include "os/fork.h"
#include "os/lock.h"
#include "record/frames.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/stack.h"
#include "record/throttle.h"
#include "record/ticks.h"
#include "settings/settings.h"

struct trace_name {
    uint64_t hash;
    uint64_t id;
    const char *text;
};

static struct tim_table trace_names;
static bool asked_to_initialize;
static bool initialized_here; /* false if the library's own initialization came first */

void tim_api_initialize_traces(const char *components, bool read_command_line, const char *command)
{
    if (tim_fork_memory_is_borrowed() || TIM_EXCHANGE(asked_to_initialize, true))
        return;
    bool has_default = components && components[0];
    if (has_default)
        tim_setting_assign(TIM_SETTING_TRACE_COMPONENTS, TIM_FROM_PROGRAM_DEFAULT, components);
    if (tim_api_initialize_once(read_command_line ? -1 : command && command[0], &command))
        TIM_PUBLISH(initialized_here, true);
    else if (has_default && tim_recorder_is_started())
        tim_recorder_apply_settings();
    if (has_default)
        tim_inform("traces measure %s", tim_setting_text(TIM_SETTING_TRACE_COMPONENTS));
}

bool tim_api_traces_are_initialized(void)
{
    return TIM_ACQUIRE(initialized_here) && !tim_recorder_is_closed();
}

void tim_api_push_trace(const char *text)
{
    if (!tim_api_is_initialized())
        tim_api_initialize_traces(NULL, true, NULL);
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    /* One that is dropped still gets a frame, or its pop would end an outer trace of its name. */
    struct tim_name name = tim_name_of(text);
    bool dropped = TIM_LOAD(tim_paused) || tim_throttle_is_on(self, name.hash);
    tim_region_open(self, TIM_KIND_TRACE, &name,
                    dropped ? NULL
                            : tim_lineup_resolve(tim_lineup_for_traces(), self->ready_state));
    tim_thread_leave(self);
}

void tim_api_pop_trace(const char *text)
{
    uint64_t now = tim_ticks();
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    uint64_t hash = tim_name_of(text).hash;
    struct tim_frame *frame = tim_frames_find_name(self, TIM_KIND_TRACE, hash);
    int64_t ticks = frame ? tim_region_close(self, frame, now) : -1;
    if (ticks >= 0)
        tim_throttle_count_lap(self, hash, (uint64_t) ticks);
    tim_thread_leave(self);
}

static struct trace_name *find_name(uint64_t id)
{
    size_t probe = 0;
    struct trace_name *entry;
    while ((entry = tim_table_next(&trace_names, tim_hash_pair(id, 0), &probe)) && entry->id != id)
        continue;
    return entry;
}

void tim_api_name_trace(uint64_t id, const char *name)
{
    static struct tim_arena arena;

    tim_recorder_start();
    const char *text = tim_api_keep_label(name);
    tim_lock();
    struct trace_name *entry = find_name(id);
    if (entry) {
        TIM_PUBLISH(entry->text, text);
    } else if ((entry = tim_arena_allocate(&arena, sizeof *entry))) {
        *entry = (struct trace_name){ tim_hash_pair(id, 0), id, text };
        tim_table_add(&trace_names, &arena, &entry->hash);
    }
    tim_unlock();
}

const char *tim_api_trace_name(uint64_t id)
{
    const struct trace_name *entry = find_name(id);
    return entry ? TIM_ACQUIRE(entry->text) : NULL;
}

bool tim_api_is_throttled(const char *name)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return false;
    bool throttled = tim_throttle_is_on(self, tim_name_of(name).hash);
    tim_thread_leave(self);
    return throttled;
}

void tim_api_reset_throttle(const char *name)
{
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        tim_throttle_reset(self, tim_name_of(name).hash);
        tim_thread_leave(self);
    }
}
