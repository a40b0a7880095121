#include "profile/interval_image.h"

#include <errno.h>
#include <stdlib.h>

#include "os/cpu.h"

#define MOST_PLACES 4096

static int compare_edges(const void *first, const void *second)
{
    const struct tim_image_edge *a = first, *b = second;
    return TIM_ORDER(a->time_ns, b->time_ns);
}

static int compare_series(const void *first, const void *second)
{
    const struct tim_image_series *a = first, *b = second;
    return TIM_ORDER(a->key, b->key);
}

static size_t marks_in(const struct tim_scan *scan)
{
    return (scan->size - sizeof(struct tim_series_record)) / sizeof(struct tim_mark);
}

static int damaged(const char **damage, const char *what)
{
    *damage = what;
    return -EBADMSG;
}

/* A running process uses its places again, so its marks are copied. */
static int read_series(struct tim_image_intervals *intervals, struct tim_scan scan, size_t limit,
                       bool changing, struct tim_arena *arena)
{
    if (!(intervals->series = tim_arena_allocate(arena, limit * sizeof *intervals->series)))
        return -ENOMEM;
    while (intervals->series_count < limit && tim_scan_next(&scan)) {
        if (scan.type != TIM_RECORD_SERIES)
            continue;
        const struct tim_series_record *record = scan.record;
        struct tim_image_series series = { (uint64_t) record->node << 32 | record->cell,
                                           record->marks, marks_in(&scan) };
        if (changing) {
            struct tim_mark *copy = tim_arena_allocate(arena, series.count * sizeof *copy);
            if (!copy)
                return -ENOMEM;
            tim_read_words(copy, record->marks, series.count * sizeof *copy);
            series.marks = copy;
        }
        intervals->series[intervals->series_count++] = series;
    }
    qsort(intervals->series, intervals->series_count, sizeof *intervals->series, compare_series);
    return 0;
}

/* Keeps the edges that were the same before and after the marks were read. */
static void keep_steady_edges(struct tim_image_intervals *intervals,
                              const struct tim_intervals_record *record, size_t places)
{
    for (uint32_t place = 0; place < places; place++) {
        struct tim_edge edge;
        tim_read_words(&edge, &record->edges[place], sizeof edge);
        if (edge.time_ns != 0 && edge.time_ns == intervals->edges[place].time_ns)
            intervals->edges[intervals->edge_count++] =
                (struct tim_image_edge){ edge.time_ns, place,
                                         edge.series <= intervals->series_count };
    }
    qsort(intervals->edges, intervals->edge_count, sizeof *intervals->edges, compare_edges);
}

static int check(const struct tim_image_intervals *intervals, const char **damage)
{
    for (size_t i = 0; i < intervals->edge_count; i++) {
        int64_t time = intervals->edges[i].time_ns;
        if (time % intervals->length_ns != 0 || time <= (i ? intervals->edges[i - 1].time_ns : 0))
            return damaged(damage, "an interval ends at an impossible time");
    }
    for (size_t i = 1; i < intervals->series_count; i++)
        if (intervals->series[i].key == intervals->series[i - 1].key)
            return damaged(damage, "a region has two histories");
    return 0;
}

int tim_intervals_read(struct tim_image_intervals *intervals, const struct tim_scan *start,
                       bool changing, struct tim_arena *arena, const char **damage)
{
    const struct tim_intervals_record *record = NULL;
    size_t places = 0;
    size_t series = 0;
    for (struct tim_scan scan = *start; tim_scan_next(&scan);) {
        series += scan.type == TIM_RECORD_SERIES;
        if (scan.type != TIM_RECORD_INTERVALS)
            continue;
        if (record)
            return damaged(damage, "the intervals are described twice");
        record = scan.record;
        places = (scan.size - sizeof *record) / sizeof record->edges[0];
    }
    if (!record)
        return 0;
    intervals->length_ns = record->length_ns;
    if (intervals->length_ns <= 0 || places > MOST_PLACES)
        return damaged(damage, "the intervals are badly described");

    if (!(intervals->edges = tim_arena_allocate(arena, places * sizeof *intervals->edges)))
        return -ENOMEM;
    for (size_t place = 0; place < places; place++)
        tim_read_words(&intervals->edges[place].time_ns, &record->edges[place].time_ns,
                       sizeof(int64_t));
    tim_cpu_load_fence();
    int result = read_series(intervals, *start, series, changing, arena);
    if (result < 0)
        return result;
    tim_cpu_load_fence();
    keep_steady_edges(intervals, record, places);
    return check(intervals, damage);
}

const struct tim_image_edge *tim_intervals_edge(const struct tim_image_intervals *intervals,
                                                int64_t time_ns)
{
    struct tim_image_edge wanted = { .time_ns = time_ns };
    return intervals->edge_count ? bsearch(&wanted, intervals->edges, intervals->edge_count,
                                           sizeof wanted, compare_edges)
                                 : NULL;
}

const struct tim_image_series *tim_intervals_series(const struct tim_image_intervals *intervals,
                                                    uint32_t node, uint32_t cell)
{
    struct tim_image_series wanted = { .key = (uint64_t) node << 32 | cell };
    return intervals->series_count ? bsearch(&wanted, intervals->series, intervals->series_count,
                                             sizeof wanted, compare_series)
                                   : NULL;
}

size_t tim_series_copy(void *to, const struct tim_scan *scan)
{
    struct tim_series_record *copy = to;
    tim_read_words(copy, scan->record, scan->size);
    size_t count = marks_in(scan);
    while (count > 0 && copy->marks[count - 1].sequence == 0)
        count--;
    return sizeof *copy + count * sizeof copy->marks[0];
}
