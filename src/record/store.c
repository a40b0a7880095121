#include "record/store.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "base/module.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/process.h"
#include "profile/compact.h"
#include "record/backing.h"
#include "record/checkpoint.h"
#include "record/location.h"
#include "record/ticks.h"
#include "settings/launch.h"
#include "settings/settings.h"

#define SMALLEST_SEGMENT ((size_t) 64 << 10) /* a multiple of every page size */
#define LARGEST_SEGMENT ((size_t) 16 << 20)
#define SMALLEST_CHUNK ((size_t) 3 << 10)
#define LARGEST_CHUNK ((size_t) 192 << 10)
#define LONGEST_COMMAND 2048
/* Kept free in each chunk, so that an overflow row fits when the system has no more memory. */
#define ESSENTIAL_RESERVE 256

typedef TIM_ARRAY(struct tim_span) span_list;

static struct {
    uint32_t epoch;
    struct tim_file_header *header;
    span_list spans;     /* the used part of each segment */
    size_t segment_size; /* of the last one */
    size_t total_size;
    bool in_file; /* whether the last segment is */
    bool finished;
    uint32_t next_flags; /* for an image that does not exist yet */
    _Alignas(TIM_CACHE_LINE) uint32_t last_node_id;
    uint32_t last_label_id;
} store;

/* Keeps a checkpoint from replacing the final copy. Taken before tim_lock. */
static struct tim_mutex copying;

static struct tim_span *last_span(void)
{
    return &store.spans.items[store.spans.count - 1];
}

/* The chunk's contents are complete, or end at a zero tag. */
static void publish_chunk(enum tim_chunk_type type, uint32_t tree, size_t size)
{
    struct tim_span *span = last_span();
    *(struct tim_chunk *) (span->bytes + span->size) = (struct tim_chunk){ type, tree, size };
    span->size += size;
    if (store.in_file || store.spans.count == 1)
        TIM_PUBLISH(store.header->size, store.header->size + size);
}

static void *map_segment(size_t size, bool *in_file)
{
    void *segment = store.in_file ? tim_backing_extend(size) : NULL;
    *in_file = segment != NULL;
    return segment ? segment : tim_pages_allocate(size);
}

static bool add_segment(size_t needed)
{
    if (!TIM_ARRAY_RESERVE(store.spans, store.spans.count + 1))
        return false;
    size_t least = TIM_ROUND_UP(needed, SMALLEST_SEGMENT);
    size_t size = TIM_MAX(least, TIM_MIN(store.total_size, LARGEST_SEGMENT));
    bool in_file;
    void *segment = map_segment(size, &in_file);
    if (!segment && !(segment = map_segment(size = least, &in_file)))
        return false;
    if (last_span()->size < store.segment_size)
        publish_chunk(TIM_CHUNK_UNUSED, 0, store.segment_size - last_span()->size);
    if (store.in_file && !in_file)
        tim_store_set_flag(TIM_FILE_PARTIAL);
    store.spans.items[store.spans.count++] = (struct tim_span){ segment, 0 };
    store.in_file = in_file;
    store.segment_size = size;
    store.total_size += size;
    return true;
}

static bool add_chunk(struct tim_appender *appender, size_t needed)
{
    size_t size = TIM_MIN(TIM_MAX(appender->chunk_size * 2, SMALLEST_CHUNK), LARGEST_CHUNK);
    needed += TIM_CACHE_LINE;
    tim_lock();
    bool room = store.segment_size - last_span()->size >= needed || add_segment(needed);
    if (room) {
        size = TIM_MIN(TIM_MAX(size, needed), store.segment_size - last_span()->size);
        char *chunk = (char *) last_span()->bytes + last_span()->size;
        tim_pages_prefault(chunk, size);
        *(uint32_t *) (chunk + sizeof(struct tim_chunk)) =
            tim_tag(TIM_RECORD_UNUSED, TIM_CACHE_LINE - sizeof(struct tim_chunk));
        publish_chunk(TIM_CHUNK_RECORDS, appender->tree, size);
        *appender =
            (struct tim_appender){ chunk + TIM_CACHE_LINE, chunk + size, size, appender->tree };
    }
    tim_unlock();
    return room;
}

void *tim_store_allocate(struct tim_appender *appender, size_t size, enum tim_need need)
{
    size = TIM_ROUND_UP(size, TIM_CACHE_LINE);
    if (!tim_budget_take(size, need))
        return NULL;
    size_t left = appender->at ? (size_t) (appender->end - appender->at) : 0;
    if (left < size + (need == TIM_NEED_ESSENTIAL ? 0 : ESSENTIAL_RESERVE)) {
        if (tim_fork_memory_is_borrowed())
            return NULL; /* a vfork child's descriptors and limits are not its parent's */
        if (!add_chunk(appender, size + ESSENTIAL_RESERVE)) {
            tim_budget_exhaust();
            return NULL;
        }
    }
    appender->at += size;
    return appender->at - size;
}

static void write_header(void)
{
    *store.header = (struct tim_file_header){
        .version = TIM_FORMAT_VERSION,
        .header_size = sizeof *store.header,
        .flags = tim_fork_is_child() ? 0 : store.next_flags,
        .size = sizeof *store.header,
        .node_scratch = TIM_NODE_SCRATCH,
        .pid = getpid(),
        .rank = tim_launch_rank(),
        .threads = 1,
        .ranks = tim_launch_rank() < 0 ? 0 : (uint32_t) tim_launch_size(),
        .launch = tim_launch_hash(),
        .build = tim_module_program_build(),
        .started_ns = tim_clock_ns(CLOCK_REALTIME),
        .started_boottime_ns = tim_clock_ns(CLOCK_BOOTTIME),
        .started_tick = tim_ticks(),
        .ticks_per_region = tim_ticks_per_region(),
    };
    memcpy(store.header->magic, TIM_MAGIC, sizeof store.header->magic);
}

/* The first segment has room for this. */
static void write_process(void)
{
    char *chunk = (char *) (store.header + 1);
    struct tim_process_record *record = (void *) (chunk + sizeof(struct tim_chunk));
    const char *run = tim_launch_run_id();
    char *at = (char *) mempcpy(record->strings, run, strnlen(run, NAME_MAX)) + 1;
    tim_host_name(at);
    at += strlen(at) + 1;
    tim_boot_id(at);
    at += strlen(at) + 1;
    tim_command_line(at, LONGEST_COMMAND);
    at += strlen(at) + 1;
    size_t size = TIM_ROUND_UP((size_t) (at - chunk), TIM_CACHE_LINE);
    record->tag = tim_tag(TIM_RECORD_PROCESS, size - sizeof(struct tim_chunk));
    publish_chunk(TIM_CHUNK_RECORDS, 0, size);
}

static bool create(void)
{
    /* After a fork the parent's segments stay mapped, to be read, but its list may be mid-move. */
    store.spans = (span_list){ 0 };
    if (!TIM_ARRAY_RESERVE(store.spans, 1))
        return false;
    tim_location_follow_settings(); /* a placeholder may stand for the pid */
    void *segment = tim_backing_create(SMALLEST_SEGMENT);
    store.in_file = segment != NULL;
    if (!segment && !(segment = tim_pages_allocate(SMALLEST_SEGMENT))) {
        TIM_ARRAY_FREE(store.spans);
        return false;
    }
    if (tim_fork_is_child())
        tim_budget_reset();
    store.header = segment;
    store.spans.items[store.spans.count++] = (struct tim_span){ segment, sizeof *store.header };
    store.segment_size = store.total_size = SMALLEST_SEGMENT;
    store.last_node_id = store.last_label_id = 0;
    write_header();
    write_process();
    store.header->ns_per_tick = tim_ticks_measure_rate();
    tim_backing_publish();
    TIM_PUBLISH(store.epoch, tim_fork_epoch());
    return true;
}

bool tim_store_is_open(void)
{
    return TIM_ACQUIRE(store.epoch) == tim_fork_epoch();
}

bool tim_store_is_empty(void)
{
    return TIM_LOAD(store.last_node_id) == 0;
}

bool tim_store_open(void)
{
    tim_lock();
    if (!tim_store_is_open() && !store.finished && !tim_fork_memory_is_borrowed() && !create())
        tim_warn("out of memory; nothing is recorded until there is some");
    bool needs_helper = tim_store_needs_checkpoints() || tim_setting_real(TIM_SETTING_INTERVAL) > 0;
    tim_unlock();
    if (needs_helper)
        tim_checkpoints_start();
    return tim_store_is_open();
}

bool tim_store_needs_checkpoints(void)
{
    tim_lock();
    bool needed = tim_store_is_open() && !store.finished && tim_backing_needs_checkpoints();
    tim_unlock();
    return needed;
}

void tim_store_follow_settings(void)
{
    tim_lock();
    if (!store.finished && tim_location_follow_settings() && tim_store_is_open())
        tim_backing_move();
    tim_unlock();
}

uint32_t tim_store_next_node_id(void)
{
    return TIM_FETCH_ADD(store.last_node_id, 1) + 1;
}

uint32_t tim_store_next_label_id(void)
{
    return TIM_FETCH_ADD(store.last_label_id, 1) + 1;
}

void tim_store_count_thread(void)
{
    TIM_FETCH_ADD(store.header->threads, 1);
}

bool tim_store_set_flag(enum tim_file_flag flag)
{
    return !(TIM_LOAD(store.header->flags) & flag) &&
           !(__atomic_fetch_or(&store.header->flags, flag, __ATOMIC_RELEASE) & flag);
}

void tim_store_note_time(void)
{
    tim_lock();
    if (!store.finished) {
        store.header->ns_per_tick = tim_ticks_measure_rate();
        store.header->last_tick = tim_ticks();
    }
    tim_unlock();
}

void tim_store_refresh_rate(uint64_t now)
{
    if (tim_ticks_rate_is_stale(now))
        tim_store_note_time();
}

static int copy_spans(span_list *spans)
{
    tim_lock();
    bool copied = TIM_ARRAY_RESERVE(*spans, store.spans.count) && spans->items;
    if (copied) {
        spans->count = store.spans.count;
        memcpy(spans->items, store.spans.items, spans->count * sizeof *spans->items);
    }
    tim_unlock();
    return copied ? 0 : -ENOMEM;
}

int tim_store_read(struct tim_profile *profile)
{
    span_list spans = { 0 };
    int result = copy_spans(&spans);
    result = result < 0 ? result : tim_profile_add_spans(profile, spans.items, spans.count);
    TIM_ARRAY_FREE(spans);
    return result;
}

int tim_store_pack(tim_bytes *out)
{
    span_list spans = { 0 };
    tim_mutex_lock(&copying);
    tim_store_note_time();
    int result = copy_spans(&spans);
    result = result < 0 ? result : tim_profile_pack(out, spans.items, spans.count);
    tim_mutex_unlock(&copying);
    TIM_ARRAY_FREE(spans);
    return result;
}

void tim_store_discard(void)
{
    tim_lock();
    tim_backing_discard();
    tim_unlock();
}

void tim_store_note_rank(uint32_t flags)
{
    tim_lock();
    store.next_flags = flags;
    if (tim_store_is_open() && !store.finished) {
        store.header->rank = tim_launch_rank();
        store.header->ranks = (uint32_t) tim_launch_size();
        __atomic_fetch_or(&store.header->flags, flags, __ATOMIC_RELEASE);
    }
    tim_unlock();
}

void tim_store_visit(void (*visitor)(const struct tim_span *spans, size_t count))
{
    span_list spans = { 0 };
    tim_mutex_lock(&copying);
    tim_store_note_time();
    if (!store.finished && copy_spans(&spans) == 0)
        visitor(spans.items, spans.count);
    tim_mutex_unlock(&copying);
    TIM_ARRAY_FREE(spans);
}

static int write_compact(void *path)
{
    span_list spans = { 0 };
    int result = copy_spans(&spans);
    result = result < 0 ? result : tim_profile_write_compact(path, spans.items, spans.count);
    TIM_ARRAY_FREE(spans);
    return result;
}

static int write_copy(bool unasked)
{
    char path[PATH_MAX];
    tim_lock();
    /* Under the same lock as the path, or a move would let a checkpoint replace the mapped file. */
    bool needless = !store.finished && tim_backing_is_in_place();
    int result = needless ? 0 : tim_backing_destination(path);
    tim_unlock();
    if (needless || result < 0)
        return result;
    result = unasked || tim_descriptors_are_used_up()
                 ? tim_call_with_own_descriptors(write_compact, path, -1)
                 : write_compact(path);
    tim_lock();
    bool still_wanted = tim_backing_keep_copy(path);
    tim_unlock();
    if (!still_wanted)
        return 0; /* a failure means nothing: the move may have removed the folder */
    if (result == 0 &&
        (tim_setting_integer(TIM_SETTING_VERBOSE) > 0 || tim_setting_flag(TIM_SETTING_DEBUG)))
        tim_inform("wrote the profile to '%s'", path);
    return result;
}

static void warn_about_copy(int error)
{
    tim_lock();
    tim_warn("cannot write the profile to '%.800s': %s", tim_location_folder(),
             tim_error_text(error));
    tim_unlock();
}

int tim_store_checkpoint(bool unasked)
{
    tim_mutex_lock(&copying);
    tim_lock();
    tim_store_note_time();
    bool wanted = !store.finished && tim_setting_flag(TIM_SETTING_FILE_OUTPUT);
    tim_unlock();
    int result = wanted ? write_copy(unasked) : 0;
    tim_mutex_unlock(&copying);
    if (result < 0)
        warn_about_copy(result);
    return result;
}

void tim_store_mark_finished(bool finished)
{
    if (finished)
        tim_store_set_flag(TIM_FILE_FINISHED);
    else
        __atomic_fetch_and(&store.header->flags, ~(uint32_t) TIM_FILE_FINISHED, __ATOMIC_RELEASE);
}

void tim_store_finish(bool keep)
{
    tim_mutex_lock(&copying);
    tim_lock();
    tim_store_note_time();
    tim_store_set_flag(TIM_FILE_FINISHED);
    store.finished = true;
    tim_backing_close();
    tim_unlock();

    int result = keep ? write_copy(false) : 0;
    tim_lock();
    if (!keep)
        tim_backing_discard();
    else if (result == 0)
        tim_backing_retire();
    /* A mapped file that has everything is as good as its copy, only larger. */
    else if (!store.in_file || !tim_backing_is_still_in_place())
        warn_about_copy(result);
    tim_unlock();
    tim_mutex_unlock(&copying);
}
