/* From what each process did in a region to one point: its work, its elapsed time, and how many
 * threads had that time to do it in. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/roofline/shares.h"

/* A thread counts as busy from this part of a region's time, so that noise adds none. */
#define LEAST_BUSY 0.25
/* The kernel brings other threads' CPU times up to date only at its ticks. */
#define SHORTEST_FOR_CPU_NS 20e6

static int compare_shares(const void *first, const void *second)
{
    const struct tim_share *a = first, *b = second;
    return a->row != b->row ? TIM_ORDER(a->row, b->row)
                            : TIM_ORDER(a->process->started_ns, b->process->started_ns);
}

/* Processes that were alive together. */
struct wave {
    const struct tim_process *first;
    double end_ns;
};

/* Ranks run together, whatever their hosts' clocks say. */
static bool begins_wave(struct wave *wave, const struct tim_process *process)
{
    bool is_peer = wave->first && process->rank >= 0 && wave->first->rank >= 0 &&
                   strcmp(process->run, wave->first->run) == 0;
    bool begins = !wave->first || (!is_peer && (double) process->started_ns >= wave->end_ns);
    if (begins)
        wave->first = process;
    wave->end_ns = fmax(wave->end_ns, (double) process->started_ns + (double) process->elapsed_ns);
    return begins;
}

/* The slowest thread of those that ran together; processes that ran in turn add up. */
static double elapsed_ns(const struct tim_share *shares, size_t count)
{
    struct wave wave = { 0 };
    double earlier = 0, slowest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!shares[i].timed_threads)
            continue;
        if (begins_wave(&wave, shares[i].process)) {
            earlier += slowest;
            slowest = 0;
        }
        slowest = fmax(slowest, shares[i].slowest_ns);
    }
    return earlier + slowest;
}

/* Threads that a library or a parallel loop puts to work show only in the process's CPU time. */
static uint32_t threads_of(const struct tim_share *share, struct tim_point_of_region *point)
{
    uint32_t seen = TIM_MAX(share->timed_threads, share->working_threads);
    if (!share->is_on_main_thread || share->is_open || share->summed_ns < SHORTEST_FOR_CPU_NS)
        return seen;
    double busy = fmin(ceil(share->cpu_ns / share->summed_ns - LEAST_BUSY), UINT16_MAX);
    if (busy <= seen)
        return seen;
    point->remarks |= 1U << TIM_REMARK_INFERRED_THREADS;
    return (uint32_t) busy;
}

/* Of the largest wave. A parent that only waits for its forked children is not counted. */
static bool count_threads(struct tim_point_of_region *point, const struct tim_share *shares,
                          size_t count)
{
    bool has_children = false;
    for (size_t i = 0; i < count; i++)
        has_children |= shares[i].has_operations && !shares[i].timed_threads;
    struct wave wave = { 0 };
    struct tim_map hosts = { 0 };
    uint32_t threads = 0, processes = 0;
    bool has_memory = true, has_summary = false;
    for (const struct tim_share *share = shares; share < shares + count; share++) {
        if (!share->has_operations && (has_children || !share->timed_threads))
            continue;
        if (begins_wave(&wave, share->process)) {
            threads = processes = 0;
            tim_map_clear(&hosts);
        }
        const char *host = share->process->host;
        has_memory &= tim_map_add(&hosts, tim_hash_text(host, strlen(host)), 1) != 0;
        has_summary |= share->process->is_summary;
        threads += threads_of(share, point);
        processes += TIM_MIN(share->process->stands_for, threads_of(share, point));
        if (threads > point->threads) {
            point->threads = threads;
            point->processes = TIM_MAX(processes, 1);
            point->hosts = has_summary ? 0 : (uint32_t) hosts.count;
        }
    }
    tim_map_free(&hosts);
    return has_memory;
}

struct region {
    struct tim_point_of_region point;
    const struct tim_share *team; /* of those with several threads, the one with the most time */
};

static bool gather(struct tim_roofline *roofline, struct region *region,
                   const struct tim_share *shares, size_t count)
{
    struct tim_point_of_region *point = &region->point;
    bool has_operations = false, has_bytes = false;
    for (const struct tim_share *share = shares; share < shares + count; share++) {
        point->operations += share->operations;
        point->bytes += share->bytes;
        point->remarks |= (unsigned) share->is_open << TIM_REMARK_OPEN;
        if (share->timed_threads > 1 && !share->process->is_summary &&
            (!region->team || share->summed_ns > region->team->summed_ns))
            region->team = share;
        has_operations |= share->has_operations;
        has_bytes |= share->has_bytes;
    }
    roofline->has_unmatched_regions |= has_operations != has_bytes;
    if (has_operations != has_bytes)
        point->operations = point->bytes = 0;
    point->row = shares->row;
    point->seconds = elapsed_ns(shares, count) / 1e9;
    return count_threads(point, shares, count);
}

static bool has_work(const struct tim_point_of_region *point)
{
    return point->operations >= 0 && point->bytes >= 0 && point->operations + point->bytes > 0 &&
           isfinite(point->operations + point->bytes);
}

/* A profile does not say when a lap was. But threads cannot have taken turns if their times would
 * not fit, or if the process kept several processors busy meanwhile. */
static void suspect_turns(struct region *region, double around_ns)
{
    const struct tim_share *team = region->team;
    bool knows_cpu = team->cpu_ns > 0 && team->summed_ns >= SHORTEST_FOR_CPU_NS;
    region->point.may_take_turns =
        team->summed_ns <= around_ns &&
        !(knows_cpu && team->cpu_ns > (1 + LEAST_BUSY) * team->summed_ns);
    if (region->point.may_take_turns && knows_cpu)
        region->point.remarks |= 1U << TIM_REMARK_TURNS;
}

static bool keep_points(struct tim_roofline *roofline, struct region *regions)
{
    struct tim_tree *paths = &roofline->paths;
    /* A region includes all the work of a thread that began under it, which may have outlasted it.
     */
    for (size_t row = paths->rows.count - 1; roofline->is_declared && row > 0; row--) {
        struct tim_point_of_region *above = &regions[paths->rows.items[row].parent].point;
        if (has_work(&regions[row].point)) {
            above->seconds = fmax(above->seconds, regions[row].point.seconds);
            above->remarks |= regions[row].point.remarks & 1U << TIM_REMARK_OPEN;
        }
    }
    tim_tree_link_rows(paths);
    for (uint32_t row = tim_tree_next(paths, 0); row; row = tim_tree_next(paths, row)) {
        struct region *region = &regions[row];
        if (!has_work(&region->point))
            continue;
        if (!(region->point.seconds >= 1e-9 && region->point.seconds < 1e12)) {
            roofline->has_untimed_work = true;
            continue;
        }
        uint32_t parent = paths->rows.items[row].parent;
        if (region->team)
            suspect_turns(region, parent ? regions[parent].point.seconds * 1e9
                                         : (double) region->team->process->elapsed_ns);
        struct tim_point_of_region *kept = TIM_ARRAY_APPEND(roofline->points);
        if (!kept)
            return false;
        *kept = region->point;
    }
    return true;
}

static int make_points(struct tim_roofline *roofline, struct tim_share *shares, size_t count)
{
    if (count > 0)
        qsort(shares, count, sizeof *shares, compare_shares);
    struct region *regions = calloc(roofline->paths.rows.count, sizeof *regions);
    bool has_memory = regions != NULL;
    for (size_t first = 0, end = 0; has_memory && first < count; first = end) {
        while (end < count && shares[end].row == shares[first].row)
            end++;
        has_memory = gather(roofline, &regions[shares[first].row], shares + first, end - first);
    }
    has_memory = has_memory && keep_points(roofline, regions);
    free(regions);
    return has_memory ? 0 : -ENOMEM;
}

static bool is_incomplete(const struct tim_profile *profile)
{
    for (size_t i = 0; profile && i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        if (!process->finished || process->partial || process->overflowed)
            return true;
    }
    return false;
}

static void forget_regions(struct tim_roofline *roofline)
{
    TIM_ARRAY_FREE(roofline->points);
    TIM_ARRAY_FREE(roofline->teams);
    tim_tree_free(&roofline->paths);
    tim_labels_free(&roofline->labels);
    roofline->has_untimed_work = roofline->has_unmatched_regions = false;
}

static int find_regions(struct tim_roofline *roofline, const struct tim_profile *profile,
                        const struct tim_profile *traffic, const char *timer)
{
    const struct tim_roofline_type *type = roofline->type;
    const struct source {
        const struct tim_profile *profile;
        const char *component;
        const char *value;
        enum tim_share_part part;
    } declared[] = {
        { profile, timer, NULL, TIM_SHARE_TIME },
        { profile, "process_cpu_clock", NULL, TIM_SHARE_CPU },
        { profile, "declared_work", "operations", TIM_SHARE_OPERATIONS },
        { profile, "declared_work", "bytes", TIM_SHARE_BYTES },
        { 0 },
    }, counted[] = {
        { profile, timer, "runtime", TIM_SHARE_TIME },
        { profile, type->component, type->operations, TIM_SHARE_OPERATIONS },
        { traffic, type->component, type->traffic, TIM_SHARE_BYTES },
        { 0 },
    };
    forget_regions(roofline);
    roofline->is_declared = !traffic;
    roofline->timer = timer;
    roofline->is_incomplete = is_incomplete(profile) || is_incomplete(traffic);
    snprintf(roofline->command, sizeof roofline->command, "%s",
             profile->outcomes.count ? profile->outcomes.items[0]->command
                                     : profile->processes.items[0].command);
    struct tim_shares shares = { .roofline = roofline };
    int result = TIM_ARRAY_APPEND(roofline->paths.rows) ? 0 : -ENOMEM;
    for (const struct source *from = traffic ? counted : declared; result == 0 && from->profile;
         from++)
        result = tim_shares_add(&shares, from->profile, from->component, from->value, from->part);
    result = result < 0 ? result : make_points(roofline, shares.all.items, shares.all.count);
    tim_shares_free(&shares);
    return result;
}

int tim_roofline_find_regions(struct tim_roofline *roofline, const struct tim_profile *profile,
                              const struct tim_profile *traffic)
{
    if (traffic)
        return find_regions(roofline, profile, traffic, roofline->type->component);
    for (size_t i = 0; tim_roofline_is_of_gpu(roofline->type) && i < TIM_GPU_TIMERS; i++) {
        int result = find_regions(roofline, profile, NULL, tim_gpu_timers[i]);
        if (result < 0 || roofline->points.count > 0)
            return result;
    }
    return find_regions(roofline, profile, NULL, "wall_clock");
}

bool tim_roofline_is_counted(const struct tim_roofline_type *type,
                             const struct tim_profile *profile, const char *value)
{
    uint32_t index;
    return tim_shares_find_value(profile, type->component, value, &index) != NULL;
}

void tim_roofline_free(struct tim_roofline *roofline)
{
    TIM_ARRAY_FREE(roofline->roofs);
    forget_regions(roofline);
}
