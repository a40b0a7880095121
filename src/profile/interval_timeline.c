/* The edges that the processes of a run have in common. */
#include <errno.h>
#include <stdlib.h>

#include "profile/interval_history.h"
#include "profile/intervals.h"

typedef TIM_ARRAY(int64_t) time_list;

static int64_t start_of(const struct tim_process *process)
{
    return TIM_MAX(process->started_ns, 0);
}

/* An edge proves that the process was alive, though it may have had no event since long before. */
static int64_t end_of(const struct tim_process *process)
{
    const struct tim_image_intervals *intervals = &process->image->intervals;
    int64_t end = start_of(process) + TIM_MIN(process->elapsed_ns, INT64_MAX - start_of(process));
    int64_t last = intervals->edge_count ? intervals->edges[intervals->edge_count - 1].time_ns : 0;
    return TIM_MAX(end, TIM_MIN(last, INT64_MAX - 1) + 1);
}

enum tim_moment tim_process_moment(const struct tim_process *process, int64_t time_ns,
                                   const struct tim_image_edge **edge)
{
    const struct tim_image_intervals *intervals = &process->image->intervals;
    if ((*edge = tim_intervals_edge(intervals, time_ns)))
        return TIM_AT_EDGE;
    if (time_ns <= start_of(process))
        return TIM_BEFORE_START;
    /* The helper thread may not have begun, or not have woken before the end. */
    int64_t tolerance = intervals->length_ns / TIM_EDGE_TOLERANCE;
    size_t count = intervals->edge_count;
    if (time_ns >= end_of(process) - tolerance &&
        (count == 0 || time_ns > intervals->edges[count - 1].time_ns))
        return TIM_AFTER_END;
    if (time_ns - start_of(process) <= tolerance &&
        (count == 0 || time_ns < intervals->edges[0].time_ns))
        return TIM_BEFORE_START;
    return TIM_BETWEEN_EDGES;
}

bool tim_timeline_has_end_of(const struct tim_timeline *timeline, const struct tim_process *process)
{
    const struct tim_image_edge *edge;
    return !timeline->is_narrowed ||
           (tim_process_moment(process, timeline->edges[0], &edge) != TIM_AFTER_END &&
            tim_process_moment(process, timeline->edges[timeline->count], &edge) == TIM_AFTER_END);
}

static int compare_times(const void *first, const void *second)
{
    int64_t a = *(const int64_t *) first, b = *(const int64_t *) second;
    return (a > b) - (a < b);
}

/* Every edge of every process that lies inside the run, once and in order. */
static bool gather_edges(const struct tim_profile *profile, int64_t start, time_list *times)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_image_intervals *intervals = &profile->processes.items[i].image->intervals;
        if (!TIM_ARRAY_RESERVE(*times, times->count + intervals->edge_count + 1) || !times->items)
            return false;
        for (size_t edge = 0; edge < intervals->edge_count; edge++)
            if (intervals->edges[edge].time_ns > start)
                times->items[times->count++] = intervals->edges[edge].time_ns;
    }
    if (times->items)
        qsort(times->items, times->count, sizeof *times->items, compare_times);
    size_t kept = 0;
    for (size_t i = 0; times->items && i < times->count; i++)
        if (kept == 0 || times->items[i] != times->items[kept - 1])
            times->items[kept++] = times->items[i];
    times->count = kept;
    return true;
}

static size_t first_after(const int64_t *times, size_t count, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (times[middle] <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void strike_missing_edges(const struct tim_process *process, const time_list *times,
                                 bool *struck)
{
    if (process->image->node_limit == 0)
        return;
    const struct tim_image_edge *edge;
    for (size_t i = first_after(times->items, times->count, start_of(process));
         i < times->count && times->items[i] < end_of(process); i++)
        struck[i] |= tim_process_moment(process, times->items[i], &edge) == TIM_BETWEEN_EDGES;
}

static int lay_edges(struct tim_profile *profile, struct tim_timeline timeline, int64_t end)
{
    time_list times = { 0 };
    bool *struck = NULL;
    int64_t *edges = NULL;
    if (gather_edges(profile, timeline.origin_ns, &times)) {
        struck = tim_arena_allocate(&profile->arena, times.count + 1);
        edges = tim_arena_allocate(&profile->arena, (times.count + 2) * sizeof *edges);
    }
    if (struck && edges) {
        for (size_t i = 0; i < profile->processes.count; i++)
            strike_missing_edges(&profile->processes.items[i], &times, struck);
        edges[0] = timeline.origin_ns;
        for (size_t i = 0; i < times.count; i++)
            if (!struck[i])
                edges[++timeline.count] = times.items[i];
        edges[++timeline.count] = end;
        timeline.edges = edges;
        profile->timeline = timeline;
    }
    TIM_ARRAY_FREE(times);
    return struck && edges ? 0 : -ENOMEM;
}

int tim_profile_align_intervals(struct tim_profile *profile)
{
    struct tim_timeline timeline = { .origin_ns = INT64_MAX - 1 };
    int64_t end = 0;
    bool is_one_run = true;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        timeline.length_ns = TIM_MAX(timeline.length_ns, process->image->intervals.length_ns);
        timeline.origin_ns = TIM_MIN(timeline.origin_ns, start_of(process));
        end = TIM_MAX(end, TIM_MAX(end_of(process), TIM_MIN(start_of(process), INT64_MAX - 1) + 1));
        is_one_run &= strcmp(process->run, profile->processes.items[0].run) == 0;
    }
    for (size_t i = 0; i < profile->outcomes.count; i++)
        if (profile->outcomes.items[i]->started_ns > 0)
            timeline.origin_ns =
                TIM_MIN(timeline.origin_ns, profile->outcomes.items[i]->started_ns);
    if (timeline.length_ns == 0)
        return -ENOENT;
    return is_one_run ? lay_edges(profile, timeline, end) : -EXDEV;
}

static size_t nearest_edge(const struct tim_timeline *timeline, double seconds)
{
    size_t edge = 0;
    while (edge < timeline->count &&
           seconds > (tim_edge_seconds(timeline, edge) + tim_edge_seconds(timeline, edge + 1)) / 2)
        edge++;
    return edge;
}

bool tim_profile_select_span(struct tim_profile *profile, double from, double to)
{
    struct tim_timeline *timeline = &profile->timeline;
    if (from >= tim_edge_seconds(timeline, timeline->count))
        return false;
    size_t first = nearest_edge(timeline, from);
    size_t last = nearest_edge(timeline, to);
    if (first == last) {
        bool is_earlier = first == timeline->count ||
                          (first > 0 && (from + to) / 2 < tim_edge_seconds(timeline, first));
        first -= is_earlier;
        last = first + 1;
    }
    timeline->is_narrowed = last - first < timeline->count;
    timeline->is_selected = true;
    timeline->edges += first;
    timeline->count = last - first;
    return true;
}
