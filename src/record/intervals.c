/* Edges are multiples of the length since 1970, and those that stay are multiples of a power of two
 * of it. So the processes of a run, on any host, have the same ones without a word between them. */
#include "record/intervals.h"

#include "base/log.h"
#include "base/map.h"
#include "os/clock.h"
#include "os/cpu.h"
#include "os/fork.h"
#include "os/lock.h"
#include "profile/interval_format.h"
#include "profile/scan.h"
#include "record/store.h"
#include "settings/settings.h"

#define PLACES 127 /* with their head, the edges fill whole cache lines */
#define RECENT_EDGES 32
#define SHORTEST_SECONDS 0.01
/* Edges are spaced out so that reading the cells takes at most this part of one processor. */
#define LEAST_REST_PER_PASS 16

static struct {
    uint32_t epoch;
    struct tim_intervals_record *record;
    struct tim_appender appender;
    int64_t latest_ns;      /* the latest edge that was due, or the start */
    int64_t step_ns;        /* between new edges */
    int64_t stride_ns;      /* between old ones */
    struct tim_map numbers; /* of series, from 1, by node and cell */
    TIM_ARRAY(struct tim_series_record *) series;
    TIM_ARRAY(uint32_t) clearings; /* of each tree, read before its cells */
    /* For good: a series that began later would claim that its cell had no laps until then. */
    bool refused;
} history;

static bool is_started(void)
{
    return TIM_ACQUIRE(history.epoch) == tim_fork_epoch();
}

static void create(double seconds)
{
    if (seconds < SHORTEST_SECONDS)
        tim_warn("TIMEMORY_INTERVAL is below its least value; using 0.01 seconds");
    int64_t length = (int64_t) (TIM_MAX(seconds, SHORTEST_SECONDS) * TIM_NS_PER_SECOND + 0.5);
    struct tim_appender appender = { 0 };
    size_t size = sizeof *history.record + PLACES * sizeof history.record->edges[0];
    struct tim_intervals_record *record = tim_store_allocate(&appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return;
    record->length_ns = length;
    tim_store_publish(record, TIM_RECORD_INTERVALS, size);

    /* After a fork the parent's tables may be mid-move, so they are not freed. */
    history.record = record;
    history.appender = appender;
    history.latest_ns = tim_clock_ns(CLOCK_REALTIME);
    history.step_ns = history.stride_ns = length;
    history.numbers = (struct tim_map){ 0 };
    history.series = (__typeof__(history.series)){ 0 };
    history.clearings = (__typeof__(history.clearings)){ 0 };
    history.refused = false;
    TIM_PUBLISH(history.epoch, tim_fork_epoch());
}

bool tim_intervals_start(void)
{
    TIM_QUIET_FLOATS;
    tim_lock();
    double seconds = tim_setting_real(TIM_SETTING_INTERVAL);
    if (seconds > 0 && !is_started() && tim_store_is_open() &&
        tim_setting_flag(TIM_SETTING_FILE_OUTPUT) && !tim_fork_memory_is_borrowed())
        create(seconds);
    tim_unlock();
    return is_started();
}

static bool is_recent(int64_t time_ns)
{
    size_t later = 0;
    for (size_t place = 0; place < PLACES; place++)
        later += history.record->edges[place].time_ns > time_ns;
    return later < RECENT_EDGES;
}

/* Gives up the oldest edge that is neither recent nor on the stride, if there is no free place. */
static size_t free_a_place(void)
{
    struct tim_edge *edges = history.record->edges;
    for (;; history.stride_ns *= 2) {
        size_t oldest = PLACES;
        for (size_t place = 0; place < PLACES; place++) {
            int64_t time = edges[place].time_ns;
            if (time == 0)
                return place;
            if (time % history.stride_ns != 0 && (oldest == PLACES || time < edges[oldest].time_ns))
                oldest = place;
        }
        if (oldest < PLACES && !is_recent(edges[oldest].time_ns)) {
            TIM_STORE(edges[oldest].time_ns, 0);
            tim_cpu_store_fence();
            return oldest;
        }
    }
}

static struct tim_series_record *add_series(uint64_t key)
{
    size_t size = sizeof(struct tim_series_record) + PLACES * sizeof(struct tim_mark);
    size_t count = history.series.count + 1;
    struct tim_series_record *series =
        TIM_ARRAY_RESERVE(history.series, count) &&
                tim_map_add(&history.numbers, key, (uint32_t) count)
            ? tim_store_allocate(&history.appender, size, TIM_NEED_INTERVALS)
            : NULL;
    if (!series) {
        history.refused = true;
        tim_warn("intervals have used up their share of TIMEMORY_MEMORY_LIMIT, an eighth; further "
                 "rows get figures for the whole run only");
        return NULL;
    }
    series->node = (uint32_t) (key >> 32);
    series->cell = (uint32_t) key;
    tim_store_publish(series, TIM_RECORD_SERIES, size);
    return history.series.items[history.series.count++] = series;
}

static void mark_node(const struct tim_scan *scan, size_t place)
{
    const struct tim_node_head *head = scan->record;
    size_t skipped = sizeof *head + TIM_NODE_SCRATCH;
    const struct tim_node_cell *cells = (const void *) ((const char *) head + skipped);
    uint32_t clearings =
        scan->tree < history.clearings.count ? history.clearings.items[scan->tree] : 0;
    for (uint32_t i = 0; skipped + (i + 1) * sizeof *cells <= scan->size; i++) {
        uint64_t key = (uint64_t) head->id << 32 | i;
        uint32_t number = tim_map_get(&history.numbers, key);
        struct tim_series_record *series = NULL;
        if (number > 0 && number <= history.series.count)
            series = history.series.items[number - 1];
        else if (!history.refused && tim_read_laps(&cells[i]) > 0)
            series = add_series(key);
        if (series) {
            struct tim_cell cell;
            uint64_t sequence = tim_read_cell_and_sequence(&cells[i], &cell);
            struct tim_mark mark = tim_mark_of(&cell, sequence, clearings);
            mark.edge_number = tim_edge_number(history.latest_ns, history.record->length_ns);
            series->marks[place].edge_number = mark.edge_number;
            tim_cpu_store_fence();
            series->marks[place] = mark;
        }
    }
}

static bool note_tree(const struct tim_scan *scan)
{
    struct tim_tree_record tree;
    tim_read_words(&tree, scan->record, sizeof tree);
    tim_cpu_load_fence();
    if (!TIM_ARRAY_RESERVE(history.clearings, (size_t) scan->tree + 1))
        return false;
    history.clearings.count = TIM_MAX(history.clearings.count, (size_t) scan->tree + 1);
    history.clearings.items[scan->tree] = tree.clearings;
    return true;
}

static bool is_in_time(int64_t edge_ns)
{
    return tim_clock_ns(CLOCK_REALTIME) - edge_ns <= history.step_ns / TIM_EDGE_TOLERANCE;
}

static void take_edge(const struct tim_span *spans, size_t count)
{
    size_t place = free_a_place();
    struct tim_scan scan;
    for (tim_scan_start(&scan, spans, count); tim_scan_next(&scan);) {
        if (scan.type == TIM_RECORD_TREE && !note_tree(&scan))
            return;
        if (scan.type == TIM_RECORD_NODE || scan.type == TIM_RECORD_GUESSED_NODE ||
            scan.type == TIM_RECORD_INHERITED_NODE)
            mark_node(&scan, place);
    }
    /* A late edge would put laps into the wrong interval. Without it, two intervals are one. */
    if (scan.damaged || !is_in_time(history.latest_ns))
        return;
    struct tim_edge *edge = &history.record->edges[place];
    edge->series = history.refused ? TIM_SOME_SERIES_REFUSED : history.series.count;
    TIM_PUBLISH(edge->time_ns, history.latest_ns);
}

static void pace(int64_t pass_ns)
{
    history.step_ns = history.record->length_ns;
    while (history.step_ns < pass_ns * LEAST_REST_PER_PASS)
        history.step_ns *= 2;
}

int64_t tim_intervals_advance(void)
{
    if (!is_started())
        return INT64_MAX;
    int64_t now = tim_clock_ns(CLOCK_REALTIME);
    int64_t due = now - now % history.step_ns;
    if (due > history.latest_ns) {
        history.latest_ns = due;
        if (is_in_time(due)) {
            int64_t before = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
            tim_store_visit(take_edge);
            pace(tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before);
        }
    }
    int64_t next = history.latest_ns - history.latest_ns % history.step_ns + history.step_ns;
    return TIM_MAX(next - tim_clock_ns(CLOCK_REALTIME), 0);
}
