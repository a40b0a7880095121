#include "instrument/switched_off.h"

#include "os/lock.h"
#include "record/ticks.h"

/* Apart from the function, whose library may be unloaded. */
struct entry {
    const char *name;
    uint64_t tick;
    enum tim_off_reason reason;
    uint32_t stored_in_epoch;
    struct entry *older;
};

static struct entry *newest;
static uint32_t all_stored_in_epoch;

static bool store(struct tim_thread *self, struct entry *entry)
{
    size_t length = strnlen(entry->name, TIM_MAX_LABEL_LENGTH);
    size_t size = sizeof(struct tim_switched_off_record) + length + 1;
    struct tim_switched_off_record *record =
        tim_store_allocate(&self->appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return false;
    record->reason = entry->reason;
    record->tick = entry->tick;
    memcpy(record->name, entry->name, length);
    tim_store_publish(record, TIM_RECORD_SWITCHED_OFF, size);
    entry->stored_in_epoch = self->epoch;
    return true;
}

void tim_switched_off_catch_up(struct tim_thread *self)
{
    if (!self->tree || !TIM_LOAD(newest) || TIM_LOAD(all_stored_in_epoch) == self->epoch)
        return;
    tim_lock();
    struct entry *entry = newest;
    while (entry && (entry->stored_in_epoch == self->epoch || store(self, entry)))
        entry = entry->older;
    if (!entry)
        TIM_STORE(all_stored_in_epoch, self->epoch);
    tim_unlock();
}

/* The record comes first, so that no kill leaves a partial count without its mark. The caller
 * holds tim_lock. */
static bool put_on_record(struct tim_thread *self, const struct tim_function *function,
                          enum tim_off_reason reason)
{
    static struct tim_arena arena;

    struct entry entry = { function->link.symbol, tim_ticks(), reason, 0, newest };
    if (!entry.name || TIM_LOAD(function->link.is_off))
        return false;
    struct entry *kept = tim_arena_allocate(&arena, sizeof *kept);
    if (!kept || (self->tree && !store(self, &entry)))
        return false;
    if (!self->tree)
        TIM_STORE(all_stored_in_epoch, 0);
    *kept = entry;
    TIM_PUBLISH(newest, kept);
    return true;
}

void tim_switch_off(struct tim_thread *self, struct tim_function *function,
                    enum tim_off_reason reason)
{
    if (TIM_LOAD(function->link.is_off))
        return;
    uint64_t start = tim_ticks();
    tim_lock();
    bool is_new = put_on_record(self, function, reason);
    if (is_new)
        TIM_STORE(function->link.is_off, true);
    void (*remove)(void *, void *) = is_new && function->onward ? function->remove : NULL;
    void *context = function->context;
    tim_unlock();
    if (remove)
        remove(context, NULL);
    if (self->tree)
        self->tree->slow_ticks += tim_ticks_between(start, tim_ticks());
}
