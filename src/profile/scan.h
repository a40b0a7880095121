/* Reading the records of an image that may be damaged, or growing as we read. */
#ifndef TIM_PROFILE_SCAN_H
#define TIM_PROFILE_SCAN_H

#include "profile/format.h"
#include "profile/profile.h"

/* On reads that race with the recorder by design, and are checked by its sequence numbers. */
#define TIM_READS_LIVE_MEMORY __attribute__((no_sanitize("thread"), noinline))

struct tim_scan {
    const struct tim_span *span;
    const struct tim_span *last_span;
    const char *next_chunk;
    const char *next_record;

    uint32_t tree;
    enum tim_record_type type;
    const void *record;
    size_t size; /* inside the chunk, and enough for the fixed part of a known type */
    bool damaged;
};

/* The first span starts with a header whose `header_size` fits in it. */
void tim_scan_start(struct tim_scan *scan, const struct tim_span *spans, size_t count);
/* False at the end, and with `damaged` set at a length that cannot be right. */
bool tim_scan_next(struct tim_scan *scan);
/* Skips the rest of this chunk. NULL where tim_scan_next gives false. */
const struct tim_chunk *tim_scan_next_chunk(struct tim_scan *scan);

/* Copies a cell as it was between two laps, and returns the number of laps. */
uint64_t tim_read_cell(const struct tim_node_cell *cell, struct tim_cell *copy);
/* The same, but returns the sequence word. */
uint64_t tim_read_cell_and_sequence(const struct tim_node_cell *cell, struct tim_cell *copy);
uint64_t tim_read_laps(const struct tim_node_cell *cell);

/* Copies a record of `size` bytes, with no events if it was reused meanwhile. Returns the size of
 * the copy, or 0 if it has none. */
size_t tim_read_events(struct tim_events_record *copy, const struct tim_events_record *record,
                       size_t size);

/* Copies words that the recorder may be changing, each in one piece. */
void tim_read_words(void *to, const void *from, size_t size);

#endif
