/* A thread's stack of open regions. They may end in any order: one that ends early stays as a
 * marker until those above it have ended, or until such markers fill half the stack. */
#ifndef TIM_RECORD_FRAMES_H
#define TIM_RECORD_FRAMES_H

#include "record/thread.h"

/* Threads take ids in batches, so that a record needs no atomic operation. This is their mean size:
 * it varies, so that in a loop each record is as likely to begin one. */
#define TIM_IDS_PER_BATCH 256
#define TIM_MOST_OPEN_REGIONS ((size_t) 1 << 20)

bool tim_frames_create(struct tim_thread *self);
/* In a forked child: the regions stay open, but their laps are the parent's. */
void tim_frames_inherit(struct tim_thread *self);

/* Makes room for a frame at self->top + 1. False at the limit or without memory. */
bool tim_frames_reserve(struct tim_thread *self);
/* False without memory. The thread has a tree. */
bool tim_frame_give_slot(struct tim_thread *self, struct tim_frame *frame);
/* Takes a frame out of the stack. Pointers to the others stay valid. */
void tim_frames_remove(struct tim_thread *self, struct tim_frame *frame);

/* Fills the fields that the inlined path leaves out, and keeps that path away from the frame. */
void tim_frame_make_general(struct tim_frame *frame);

static inline enum tim_kind tim_frame_kind(const struct tim_frame *frame)
{
    return (enum tim_kind)(frame->key & TIM_KEY_KIND);
}

/* The latest match, or NULL. */
struct tim_frame *tim_frames_find_name(const struct tim_thread *self, enum tim_kind kind,
                                       uint64_t name_hash);
struct tim_frame *tim_frames_find_record(const struct tim_thread *self, uint64_t id);
/* A general region is being popped: what it set aside goes to the next region, or the thread. */
void tim_frames_return_skipped(struct tim_thread *self, struct tim_frame *frame);
/* Uses up a skipped push that an open frame has set aside, if there is one. */
bool tim_frames_take_skipped(struct tim_thread *self);

/* From the process-wide counter. */
uint64_t tim_unique_id(void);
/* Makes sure that self->next_key holds an id that is this thread's to use. */
void tim_frames_reserve_id(struct tim_thread *self);

#endif
