/* This process's .tim image: its header, and the chunks that threads fill with records. */
#ifndef TIM_RECORD_STORE_H
#define TIM_RECORD_STORE_H

#include "profile/format.h"
#include "profile/profile.h"
#include "record/budget.h"

#define TIM_NODE_SCRATCH 40

/* Creates the image, once in each process. False without memory, or in a vfork child that would
 * have to. Not under tim_lock. */
bool tim_store_open(void);
bool tim_store_is_open(void);
bool tim_store_is_empty(void);
void tim_store_follow_settings(void);

/* Where one thread adds records. */
struct tim_appender {
    char *at;
    char *end;
    size_t chunk_size;
    uint32_t tree;
};

/* Zeroed memory that starts a cache line, or NULL. Fill it and publish it before asking again. */
void *tim_store_allocate(struct tim_appender *appender, size_t size, enum tim_need need);

static inline void tim_store_publish(void *record, enum tim_record_type type, size_t size)
{
    TIM_PUBLISH(*(uint32_t *) record, tim_tag(type, TIM_ROUND_UP(size, TIM_CACHE_LINE)));
}

uint32_t tim_store_next_node_id(void);
uint32_t tim_store_next_label_id(void);
void tim_store_count_thread(void);
/* Returns whether the flag is new. */
bool tim_store_set_flag(enum tim_file_flag flag);
/* Keeps the tick rate in the header fresh, for the case that the process is killed. Cheap. */
void tim_store_refresh_rate(uint64_t now);

/* Says in the header that the process was alive just now. */
void tim_store_note_time(void);
/* Adds the image, as far as it is written, to a profile. Returns 0 or a negative errno value. */
int tim_store_read(struct tim_profile *profile);
/* Appends a finished copy of it to the chunks of a merged file. */
int tim_store_pack(tim_bytes *out);
/* After MPI has named the rank. `flags` are set now, or once there is an image. */
void tim_store_note_rank(uint32_t flags);
/* Removes the file of a finished image. */
void tim_store_discard(void);

/* Lets `visitor` go through the image while no copy is being made of it, unless it is finished. */
void tim_store_visit(void (*visitor)(const struct tim_span *spans, size_t count));
bool tim_store_needs_checkpoints(void);
/* Writes a compact copy to the output folder. Warns, and returns a negative errno value, if not.
 * `unasked` means that the host may be doing anything with its descriptors meanwhile. */
int tim_store_checkpoint(bool unasked);
/* For an exec, which may fail: sets or withdraws the mark, and changes nothing else. */
void tim_store_mark_finished(bool finished);
/* Marks the image finished, and leaves its compact copy, or with `keep` false nothing, on disk. */
void tim_store_finish(bool keep);

#endif
