#include "record/frames.h"

#include "base/log.h"
#include "os/lock.h"
#include "record/meter.h"

#define FIRST_FRAME_COUNT 16
#define SLOTS_PER_RECORD 15

static uint64_t next_id;

uint64_t tim_unique_id(void)
{
    return TIM_FETCH_ADD(next_id, 1);
}

void tim_frames_reserve_id(struct tim_thread *self)
{
    if (self->next_key != self->key_limit)
        return;
    uint64_t count = TIM_IDS_PER_BATCH * 3 / 4 +
                     (tim_hash_pair(self->key_limit, 1) >> 32) % (TIM_IDS_PER_BATCH / 2 + 1);
    uint64_t first = TIM_FETCH_ADD(next_id, count);
    self->next_key = first << TIM_KEY_ID_SHIFT;
    self->key_limit = (first + count) << TIM_KEY_ID_SHIFT;
}

static bool resize(struct tim_thread *self, size_t count)
{
    struct tim_frame *frames = tim_thread_memory(count * sizeof *frames);
    if (!frames)
        return false;
    size_t top = 0;
    tim_lock(); /* a signal handler that calls exit walks the frames */
    if (self->frames) {
        top = (size_t) (self->top - self->frames);
        memcpy(frames, self->frames, self->frame_count * sizeof *frames);
        tim_thread_memory_free(self->frames, self->frame_count * sizeof *frames);
    }
    self->frames = frames;
    self->frame_count = count;
    self->top = frames + top;
    tim_unlock();
    return true;
}

bool tim_frames_create(struct tim_thread *self)
{
    return resize(self, FIRST_FRAME_COUNT);
}

void tim_frame_make_general(struct tim_frame *frame)
{
    if (frame->key & TIM_KEY_GENERAL)
        return;
    *frame = (struct tim_frame){ .key = frame->key | TIM_KEY_GENERAL,
                                 .node = frame->node,
                                 .slot = frame->slot,
                                 .name_hash = frame->node->label->hash,
                                 .foreign_id = UINT64_MAX,
                                 .moved_cursor = true };
}

void tim_frames_inherit(struct tim_thread *self)
{
    for (struct tim_frame *frame = self->frames + 1; frame <= self->top; frame++) {
        tim_frame_make_general(frame);
        frame->node = NULL;
        if (frame->meter)
            frame->meter->node = NULL;
        if (tim_frame_kind(frame) == TIM_KIND_CONTEXT)
            frame->outer_is_inherited = true;
    }
    for (size_t i = 0; i < self->frame_count; i++)
        self->frames[i].slot = NULL;
    self->free_slots = 0;
}

/* Frames are swapped, so that every slot keeps an owner. */
static void squeeze(struct tim_thread *self)
{
    struct tim_frame *kept = self->frames;
    for (struct tim_frame *frame = self->frames + 1; frame <= self->top; frame++) {
        if (tim_frame_kind(frame) == TIM_KIND_NONE)
            continue;
        struct tim_frame moving = *frame;
        *frame = *++kept;
        *kept = moving;
    }
    self->top = kept;
    self->ended_frames = 0;
}

bool tim_frames_reserve(struct tim_thread *self)
{
    size_t used = (size_t) (self->top - self->frames);
    if (used + 2 < self->frame_count)
        return true;
    if (self->ended_frames >= used / 2) {
        squeeze(self);
        return true;
    }
    if (self->frame_count < TIM_MOST_OPEN_REGIONS && resize(self, 2 * self->frame_count))
        return true;
    tim_warn("a thread has too many regions open; further ones are not recorded");
    return false;
}

bool tim_frame_give_slot(struct tim_thread *self, struct tim_frame *frame)
{
    if (frame->slot)
        return true;
    if (self->free_slots == 0) {
        size_t size = sizeof(struct tim_slots_record) + SLOTS_PER_RECORD * sizeof(struct tim_slot);
        struct tim_slots_record *record =
            tim_store_allocate(&self->appender, size, TIM_NEED_ESSENTIAL);
        if (!record)
            return false;
        tim_store_publish(record, TIM_RECORD_SLOTS, size);
        self->free_slot = record->slots;
        self->free_slots = SLOTS_PER_RECORD;
    }
    self->free_slots--;
    frame->slot = self->free_slot++;
    return true;
}

void tim_frames_remove(struct tim_thread *self, struct tim_frame *frame)
{
    tim_frame_make_general(frame);
    frame->key &= ~(uint64_t) TIM_KEY_KIND;
    self->ended_frames++;
    if (frame != self->top)
        tim_frame_make_general(frame + 1);
    for (; self->top > self->frames && tim_frame_kind(self->top) == TIM_KIND_NONE; self->top--)
        self->ended_frames--;
}

struct tim_frame *tim_frames_find_name(const struct tim_thread *self, enum tim_kind kind,
                                       uint64_t name_hash)
{
    for (struct tim_frame *frame = self->top; frame > self->frames; frame--)
        if (tim_frame_kind(frame) == kind &&
            (frame->key & TIM_KEY_GENERAL ? frame->name_hash : frame->node->label->hash) ==
                name_hash)
            return frame;
    return NULL;
}

struct tim_frame *tim_frames_find_record(const struct tim_thread *self, uint64_t id)
{
    /* A record is the last frame with its id in the key, since it used the id up. */
    struct tim_frame *low = self->frames;
    for (struct tim_frame *high = self->top; low < high;) {
        struct tim_frame *middle = high - (high - low) / 2;
        if (middle->key >> TIM_KEY_ID_SHIFT <= id)
            low = middle;
        else
            high = middle - 1;
    }
    if (tim_frame_kind(low) == TIM_KIND_RECORD && low->key >> TIM_KEY_ID_SHIFT == id &&
        (!(low->key & TIM_KEY_GENERAL) || low->foreign_id == UINT64_MAX))
        return low;
    for (struct tim_frame *frame = self->top; frame > self->frames; frame--)
        if (tim_frame_kind(frame) == TIM_KIND_RECORD && frame->key & TIM_KEY_GENERAL &&
            frame->foreign_id == id)
            return frame;
    return NULL;
}

void tim_frames_return_skipped(struct tim_thread *self, struct tim_frame *frame)
{
    if (!frame->skipped)
        return;
    struct tim_frame *heir = frame + 1;
    while (heir <= self->top && tim_frame_kind(heir) != TIM_KIND_REGION)
        heir++;
    if (heir <= self->top)
        tim_frame_make_general(heir);
    tim_cpu_add(heir <= self->top ? &heir->skipped : &tim_local.skipped_pushes, frame->skipped);
    frame->skipped = 0;
}

bool tim_frames_take_skipped(struct tim_thread *self)
{
    for (struct tim_frame *frame = self->top; frame > self->frames; frame--) {
        if (frame->key & TIM_KEY_GENERAL && frame->skipped) {
            frame->skipped--;
            return true;
        }
    }
    return false;
}
