#include "profile/compact.h"

#include <errno.h>

#include "base/emit.h"
#include "os/clock.h"
#include "os/file.h"
#include "profile/interval_image.h"
#include "profile/scan.h"

#define CHUNK_TARGET ((size_t) 48 << 10)

/* Each of these copies a record to zeroed memory at `to`, and returns the size of the copy. */

static size_t copy_node(void *to, const struct tim_scan *scan, size_t scratch)
{
    size_t skipped = sizeof(struct tim_node_head) + scratch;
    if (scan->size < skipped)
        return 0; /* a program that crashed may have written over its profile */
    const struct tim_node_cell *cells = (const void *) ((const char *) scan->record + skipped);
    uint32_t count = (uint32_t) ((scan->size - skipped) / sizeof *cells);
    memcpy(to, scan->record, offsetof(struct tim_node_head, scratch));
    struct tim_node_cell *copies = (void *) ((char *) to + sizeof(struct tim_node_head));
    for (uint32_t i = 0; i < count; i++)
        copies[i].sequence = 2 * tim_read_cell(&cells[i], &copies[i].cell);
    return scan->size - scratch;
}

static size_t copy_slots(void *to, const struct tim_scan *scan, uint64_t *last_tick)
{
    const struct tim_slots_record *from = scan->record;
    struct tim_slots_record *copy = to;
    size_t kept = 0;
    for (size_t i = 0; i < (scan->size - sizeof *from) / sizeof from->slots[0]; i++) {
        struct tim_slot slot;
        tim_read_words(&slot, &from->slots[i], sizeof slot);
        *last_tick = TIM_MAX(*last_tick, slot.tick);
        if (slot.node)
            copy->slots[kept++] = slot;
    }
    return kept ? sizeof *copy + kept * sizeof copy->slots[0] : 0;
}

static size_t copy_spread(void *to, const struct tim_scan *scan)
{
    struct tim_spread_record *copy = to;
    tim_read_words(copy, scan->record, scan->size);
    copy->scratch = 0;
    size_t room = (scan->size - sizeof *copy) / sizeof copy->items[0];
    size_t end = TIM_MIN((size_t) copy->extent, room);
    size_t start = 0;
    if (scan->type == TIM_RECORD_BUCKETS) {
        end = room;
        while (end > 0 && !copy->items[end - 1].count)
            end--;
        while (start < end && !copy->items[start].count)
            start++;
        copy->extent += (int32_t) start;
        memmove(copy->items, copy->items + start, (end - start) * sizeof copy->items[0]);
    }
    return sizeof *copy + (end - start) * sizeof copy->items[0];
}

static size_t copy_record(void *to, const struct tim_scan *scan, struct tim_file_header *header)
{
    switch (scan->type) {
    case TIM_RECORD_UNUSED:
        return 0;
    case TIM_RECORD_NODE:
    case TIM_RECORD_GUESSED_NODE:
    case TIM_RECORD_INHERITED_NODE:
        return copy_node(to, scan, header->node_scratch);
    case TIM_RECORD_SLOTS:
        return copy_slots(to, scan, &header->last_tick);
    case TIM_RECORD_LAPS:
    case TIM_RECORD_BUCKETS:
        return copy_spread(to, scan);
    case TIM_RECORD_EVENTS:
    case TIM_RECORD_DEVICE_EVENTS:
        return tim_read_events(to, scan->record, scan->size);
    case TIM_RECORD_SERIES:
        return tim_series_copy(to, scan);
    case TIM_RECORD_LABEL:
        tim_read_words(to, scan->record, scan->size);
        return TIM_ROUND_UP(sizeof(struct tim_label_record) +
                                strlen(((struct tim_label_record *) to)->text) + 1,
                            8);
    default:
        tim_read_words(to, scan->record, scan->size);
        return scan->size;
    }
}

/* A file, or else memory. */
struct sink {
    struct tim_emitter *file;
    tim_bytes *memory;
    int error;
};

static void put(struct sink *out, const void *bytes, size_t size)
{
    if (out->file) {
        tim_emit_bytes(out->file, bytes, size);
        out->error = out->file->error;
    } else if (TIM_ARRAY_RESERVE(*out->memory, out->memory->count + size)) {
        memcpy(out->memory->items + out->memory->count, bytes, size);
        out->memory->count += size;
    } else {
        out->error = -ENOMEM;
    }
}

/* `chunk` is the start of `size` bytes, with room for its own head. */
static void emit_chunk(struct sink *out, struct tim_file_header *header, void *chunk, uint32_t tree,
                       size_t size)
{
    if (size == sizeof(struct tim_chunk))
        return;
    *(struct tim_chunk *) chunk = (struct tim_chunk){ TIM_CHUNK_RECORDS, tree, size };
    header->checksum = tim_checksum_add(header->checksum, chunk);
    put(out, chunk, size);
}

/* Copies either the records of events, or all others. */
static int emit_chunks(struct sink *out, struct tim_scan *scan, struct tim_file_header *header,
                       bool events)
{
    TIM_ARRAY(char) chunk = { .count = sizeof(struct tim_chunk) };
    if (!tim_array_grow(&chunk.items, &chunk.bytes, CHUNK_TARGET))
        return -ENOMEM;
    uint32_t tree = 0;
    int result = 0;
    while (!out->error && tim_scan_next(scan)) {
        if ((scan->type == TIM_RECORD_EVENTS || scan->type == TIM_RECORD_DEVICE_EVENTS) != events)
            continue;
        if (scan->tree != tree || chunk.count >= CHUNK_TARGET) {
            emit_chunk(out, header, chunk.items, tree, chunk.count);
            chunk.count = sizeof(struct tim_chunk);
            tree = scan->tree;
        }
        if (!TIM_ARRAY_RESERVE(chunk, chunk.count + scan->size)) {
            result = -ENOMEM;
            break;
        }
        void *copy = memset(chunk.items + chunk.count, 0, scan->size);
        size_t size = copy_record(copy, scan, header);
        *(uint32_t *) copy = tim_tag(scan->type, size);
        chunk.count += size;
    }
    emit_chunk(out, header, chunk.items, tree, chunk.count);
    TIM_ARRAY_FREE(chunk);
    return scan->damaged ? -EBADMSG : result;
}

/* The header that is put first is a placeholder for the one filled in here, less its size. */
static int copy_image(struct sink *out, struct tim_file_header *header,
                      const struct tim_span *spans, size_t count, uint32_t flags)
{
    tim_read_words(header, spans[0].bytes, sizeof *header);
    header->checksum = 0;
    put(out, header, sizeof *header);
    struct tim_scan scan;
    int result = 0;
    /* Events first. A slot that was copied earlier could show a lap as open whose end has been
     * dropped since, with all later ones inside it. */
    for (int events = !!(header->flags & TIM_FILE_TRACED); events >= 0 && result == 0; events--) {
        tim_scan_start(&scan, spans, count);
        result = emit_chunks(out, &scan, header, events);
    }
    header->flags &= ~(uint32_t) TIM_FILE_PARTIAL; /* the copy has the private segments too */
    header->flags |= flags;
    header->node_scratch = 0;
    header->copied_ns = tim_clock_ns(CLOCK_REALTIME);
    return out->error ? out->error : result;
}

static int write_with(const char *path, const struct tim_span *spans, size_t count, uint32_t flags)
{
    struct tim_emitter out;
    int result = tim_emit_to_file(&out, path);
    if (result < 0)
        return result;
    struct tim_file_header header;
    result = copy_image(&(struct sink){ .file = &out }, &header, spans, count, flags);
    tim_emit_flush(&out);
    header.size = out.flushed;
    if (!out.error)
        out.error = result ? result : tim_file_overwrite(out.fd, &header, sizeof header);
    return tim_emit_close(&out);
}

int tim_profile_pack(tim_bytes *out, const struct tim_span *spans, size_t count)
{
    size_t start = out->count;
    struct sink sink = { .memory = out };
    struct tim_chunk chunk = { .type = TIM_CHUNK_IMAGE };
    struct tim_file_header header;
    put(&sink, &chunk, sizeof chunk);
    int result = copy_image(&sink, &header, spans, count, TIM_FILE_FINISHED);
    if (result < 0)
        return result;
    chunk.size = out->count - start;
    header.size = chunk.size - sizeof chunk;
    memcpy(mempcpy(out->items + start, &chunk, sizeof chunk), &header, sizeof header);
    return 0;
}

int tim_profile_write_compact(const char *path, const struct tim_span *spans, size_t count)
{
    return write_with(path, spans, count, 0);
}

int tim_profile_write_posthumous(const char *path, const struct tim_span *image)
{
    return write_with(path, image, 1, TIM_FILE_POSTHUMOUS);
}
