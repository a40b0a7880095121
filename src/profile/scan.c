#include "profile/scan.h"

#include "os/cpu.h"
#include "profile/interval_format.h"
#include "profile/summary_format.h"

#define PATIENT_ATTEMPTS 8
#define MOST_ATTEMPTS 100000

static const uint8_t smallest_record[] = {
    [TIM_RECORD_TREE] = sizeof(struct tim_tree_record),
    [TIM_RECORD_LABEL] = sizeof(struct tim_label_record) + 1,
    [TIM_RECORD_COMPONENT] = sizeof(struct tim_component_record),
    [TIM_RECORD_SET] = sizeof(struct tim_set_record),
    [TIM_RECORD_NODE] = sizeof(struct tim_node_head),
    [TIM_RECORD_GUESSED_NODE] = sizeof(struct tim_node_head),
    [TIM_RECORD_INHERITED_NODE] = sizeof(struct tim_node_head),
    [TIM_RECORD_INTERVALS] = sizeof(struct tim_intervals_record),
    [TIM_RECORD_SERIES] = sizeof(struct tim_series_record),
    [TIM_RECORD_SLOTS] = sizeof(struct tim_slots_record),
    [TIM_RECORD_LAPS] = sizeof(struct tim_spread_record),
    [TIM_RECORD_BUCKETS] = sizeof(struct tim_spread_record),
    [TIM_RECORD_OUTCOME] = sizeof(struct tim_outcome_record) + 1,
    [TIM_RECORD_SWITCHED_OFF] = sizeof(struct tim_switched_off_record) + 1,
    [TIM_RECORD_SUMMARY] = sizeof(struct tim_summary_record),
    [TIM_RECORD_SUMMARY_ROW] = sizeof(struct tim_summary_row_record),
    [TIM_RECORD_EVENTS] = sizeof(struct tim_events_record),
    [TIM_RECORD_DEVICE_EVENTS] = sizeof(struct tim_events_record),
};

void tim_scan_start(struct tim_scan *scan, const struct tim_span *spans, size_t count)
{
    const struct tim_file_header *header = (const void *) spans[0].bytes;
    const char *first = spans[0].bytes + header->header_size;
    *scan = (struct tim_scan){
        .span = spans, .last_span = spans + count - 1, .next_chunk = first, .next_record = first
    };
}

const struct tim_chunk *tim_scan_next_chunk(struct tim_scan *scan)
{
    while (scan->next_chunk == scan->span->bytes + scan->span->size) {
        if (scan->span == scan->last_span)
            return NULL;
        scan->next_chunk = (++scan->span)->bytes;
    }
    size_t left = (size_t) (scan->span->bytes + scan->span->size - scan->next_chunk);
    const struct tim_chunk *chunk = (const void *) scan->next_chunk;
    if (left < sizeof *chunk || chunk->size < sizeof *chunk || chunk->size > left ||
        chunk->size % 8 != 0) {
        scan->damaged = true;
        return NULL;
    }
    scan->tree = chunk->tree;
    scan->next_chunk += chunk->size;
    scan->next_record =
        chunk->type == TIM_CHUNK_RECORDS ? (const char *) (chunk + 1) : scan->next_chunk;
    return chunk;
}

bool tim_scan_next(struct tim_scan *scan)
{
    uint32_t tag;
    while (scan->next_record == scan->next_chunk ||
           !(tag = TIM_ACQUIRE(*(const uint32_t *) (const void *) scan->next_record)))
        if (!tim_scan_next_chunk(scan))
            return false;
    scan->type = tim_tag_type(tag);
    scan->size = tim_tag_size(tag);
    scan->record = scan->next_record;
    if (scan->size == 0 || scan->size > (size_t) (scan->next_chunk - scan->next_record) ||
        (scan->type < TIM_COUNT_OF(smallest_record) && scan->size < smallest_record[scan->type])) {
        scan->damaged = true;
        return false;
    }
    scan->next_record += scan->size;
    return true;
}

typedef uint64_t __attribute__((may_alias)) any_word;

/* In order on every processor, so that a count is read before what it counts. */
TIM_READS_LIVE_MEMORY void tim_read_words(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(any_word); i++) {
        ((any_word *) to)[i] = ((const volatile any_word *) from)[i];
        tim_cpu_load_fence();
    }
}

size_t tim_read_events(struct tim_events_record *copy, const struct tim_events_record *record,
                       size_t size)
{
    uint64_t first, first_afterwards;
    tim_read_words(&first, &record->first, sizeof first);
    tim_cpu_load_fence();
    tim_read_words(copy, record, sizeof *copy);
    tim_cpu_load_fence();
    copy->count = (uint32_t) TIM_MIN(copy->count, (size - sizeof *copy) / sizeof *copy->events);
    copy->scratch = 0;
    tim_read_words(copy->events, record->events, copy->count * sizeof *copy->events);
    tim_cpu_load_fence();
    tim_read_words(&first_afterwards, &record->first, sizeof first);
    copy->count = first == first_afterwards ? copy->count : 0;
    return copy->count ? sizeof *copy + copy->count * sizeof *copy->events : 0;
}

TIM_READS_LIVE_MEMORY uint64_t tim_read_laps(const struct tim_node_cell *cell)
{
    return *(const volatile uint64_t *) &cell->sequence / 2;
}

TIM_READS_LIVE_MEMORY uint64_t tim_read_cell_and_sequence(const struct tim_node_cell *cell,
                                                          struct tim_cell *copy)
{
    const volatile uint64_t *sequence = &cell->sequence;
    uint64_t seen;
    for (int attempt = 1;; attempt++) {
        seen = *sequence;
        tim_cpu_load_fence();
        tim_read_words(copy, &cell->cell, sizeof *copy);
        tim_cpu_load_fence();
        /* An odd number that stays means that the writer died, or is not running just now. */
        if ((seen == *sequence && (seen % 2 == 0 || attempt >= PATIENT_ATTEMPTS)) ||
            attempt == MOST_ATTEMPTS)
            break;
    }
    if (seen % 2 != 0)
        copy->sum = copy->sum_before;
    copy->sum_before.whole = 0;
    return seen;
}

uint64_t tim_read_cell(const struct tim_node_cell *cell, struct tim_cell *copy)
{
    return tim_read_cell_and_sequence(cell, copy) / 2;
}
