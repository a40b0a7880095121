/* What the regions did between two looks. A merged tree would cost time and memory for every row at
 * every look; here a region that did nothing costs one read. */
#include "cli/top.h"

#include <stdlib.h>

/* A little under five seconds, so that five looks make a window. */
#define WINDOW_NS 4.9e9

void tim_top_begin_sample(struct tim_top_job *job, double ns)
{
    struct tim_top_sample oldest = job->samples[TIM_TOP_SAMPLES - 1];
    memmove(job->samples + 1, job->samples, (TIM_TOP_SAMPLES - 1) * sizeof *job->samples);
    oldest.ns = ns;
    oldest.works.count = 0;
    job->samples[0] = oldest;
}

/* 0 without memory. */
static uint32_t child_of(struct tim_top_job *job, uint32_t parent, const struct tim_label *named)
{
    struct tim_label *label = tim_labels_add(&job->labels, named->text, named->length);
    job->paths.count = TIM_MAX(job->paths.count, 1);
    if (!label || !TIM_ARRAY_RESERVE(job->paths, job->paths.count + 1))
        return 0;
    if (!label->note)
        label->note = job->labels.table.count;
    uint32_t fresh = (uint32_t) job->paths.count;
    uint32_t path = tim_map_add(&job->children, (uint64_t) parent << 32 | label->note, fresh);
    if (path == fresh)
        job->paths.items[job->paths.count++] = (struct tim_top_path){ label, parent, 0 };
    return path;
}

/* 0 without memory. Trees can be too deep for recursion, so on the way up each ancestor's `path`
 * remembers the way back down. */
static uint32_t path_of(struct tim_top_job *job, struct tim_top_process *process, uint32_t number)
{
    const struct tim_process *described = tim_top_described(process);
    struct tim_top_region *regions = process->regions.items;
    uint32_t below = 0;
    for (; number && !regions[number].path; number = tim_region_at(described, number).parent) {
        regions[number].path = below;
        below = number;
    }
    uint32_t path = regions[number].path;
    for (bool has_memory = true; below; has_memory = path != 0) {
        number = below;
        below = regions[number].path;
        path = has_memory ? child_of(job, path, tim_region_at(described, number).label) : 0;
        regions[number].path = path;
    }
    return path;
}

static bool append(tim_top_works *works, struct tim_top_work work)
{
    struct tim_top_work *added = work.path ? TIM_ARRAY_APPEND(*works) : NULL;
    if (added)
        *added = work;
    return added != NULL;
}

/* An open region's work so far. */
struct progress {
    double ticks;
    uint64_t laps;
};

struct reading {
    struct tim_map index; /* into `open`, from 1 */
    TIM_ARRAY(struct progress) open;
};

static bool sum_open_laps(struct reading *reading, const struct tim_activity *activity)
{
    if (!TIM_ARRAY_RESERVE(reading->open, activity->laps.count + 1))
        return false;
    for (size_t i = 0; i < activity->laps.count; i++) {
        const struct tim_open_lap *lap = &activity->laps.items[i];
        uint32_t index = tim_map_add(&reading->index, lap->region, (uint32_t) i + 1);
        if (!index)
            return false;
        if (index == i + 1)
            reading->open.items[index] =
                (struct progress){ (double) lap->earlier.ticks, lap->earlier.laps };
        reading->open.items[index].ticks += (double) (activity->tick - lap->tick);
    }
    return true;
}

/* Adds what is new since the last look to `works`, times `scale`. With NULL it only takes note. */
static bool find_changes(struct tim_top_job *job, struct tim_top_process *process,
                         tim_top_works *works, double scale)
{
    const struct tim_process *described = tim_top_described(process);
    const struct tim_activity *activity = &process->activity;
    uint32_t limit = tim_region_limit(described);
    struct reading reading = { 0 };
    bool has_memory =
        TIM_ARRAY_RESERVE(process->regions, (size_t) limit) && sum_open_laps(&reading, activity);
    if (has_memory)
        process->regions.count = TIM_MAX(process->regions.count, limit);
    double span = (double) (activity->tick - process->tick);

    for (uint32_t number = 1; has_memory && number < limit; number++) {
        struct tim_region_work work;
        if (!tim_region_work(described, number, &work))
            continue;
        uint32_t index = tim_map_get(&reading.index, number);
        struct progress now =
            index ? reading.open.items[index] : (struct progress){ (double) work.ticks, work.laps };
        struct tim_top_region *then = &process->regions.items[number];
        /* A lap that is just ending can be seen both as open and as finished, and results can be
         * cleared. But no thread is anywhere for more than all of the time. */
        double ticks = TIM_MIN(TIM_MAX(now.ticks - then->ticks, 0), span);
        double laps = now.laps > then->laps ? (double) (now.laps - then->laps) : 0;
        then->ticks = now.ticks;
        then->laps = now.laps;
        if (!works || (ticks == 0 && laps == 0))
            continue;
        double ns = ticks * activity->ns_per_tick * scale;
        uint32_t path = path_of(job, process, number);
        has_memory = append(works, (struct tim_top_work){ path, ns, ns, laps * scale });
        if (has_memory && tim_region_at(described, number).is_nested)
            has_memory =
                append(works, (struct tim_top_work){ job->paths.items[path].parent, -ns, 0, 0 });
    }
    tim_map_free(&reading.index);
    TIM_ARRAY_FREE(reading.open);
    process->tick = activity->tick;
    return has_memory;
}

/* Its last known pace stands in for the present. */
static bool add_rates(struct tim_top_job *job, struct tim_top_process *process)
{
    const struct tim_activity *activity = &process->activity;
    bool has_memory = true;
    if (activity->tick > process->tick) {
        double ns = (double) (activity->tick - process->tick) * activity->ns_per_tick;
        process->rates.count = 0;
        has_memory = find_changes(job, process, &process->rates, 1 / ns);
    }
    struct tim_top_sample *sample = &job->samples[0];
    for (size_t i = 0; has_memory && sample->ns > 0 && i < process->rates.count; i++) {
        struct tim_top_work rate = process->rates.items[i];
        has_memory =
            append(&sample->works,
                   (struct tim_top_work){ rate.path, rate.self_ns * sample->ns,
                                          rate.total_ns * sample->ns, rate.laps * sample->ns });
    }
    return has_memory;
}

bool tim_top_add_process(struct tim_top_job *job, struct tim_top_process *process)
{
    const struct tim_process *described = tim_top_described(process);
    const struct tim_activity *activity = &process->activity;
    bool is_new = !process->has_baseline;
    if (is_new) {
        process->has_baseline = true;
        process->tick = activity->started_tick;
    }
    if (!process->has_ended && (described->is_copy || described->fate == TIM_FATE_UNKNOWN))
        return add_rates(job, process);
    if (activity->tick < process->tick)
        return true; /* it has died, and its last event was before our last look */

    /* Only work that was all done since the last look belongs to this sample. */
    struct tim_top_sample *sample = &job->samples[0];
    double ns = (double) (activity->tick - process->tick) * activity->ns_per_tick;
    bool is_recent = is_new ? sample->ns > 0 && process->started_ns >= job->previous_look_ns
                            : process->rates.count == 0 || ns <= sample->ns;
    if (!is_recent && process->has_ended)
        return true;
    /* Looks take unequal times, so a process is not read at quite the intervals of the samples. */
    double scale = activity->is_live && !is_new && ns > 0 ? sample->ns / ns : 1;
    return find_changes(job, process, is_recent && sample->ns > 0 ? &sample->works : NULL, scale);
}

bool tim_top_sum_up(struct tim_top_job *job)
{
    job->busiest.count = 0;
    job->window_ns = 0;
    bool has_memory = true;
    for (size_t i = 0; i < TIM_TOP_SAMPLES && job->window_ns < WINDOW_NS; i++) {
        const struct tim_top_sample *sample = &job->samples[i];
        job->window_ns += sample->ns;
        for (size_t j = 0; has_memory && j < sample->works.count; j++) {
            const struct tim_top_work *work = &sample->works.items[j];
            uint32_t *row = &job->paths.items[work->path].row;
            if (!*row) {
                has_memory = append(&job->busiest, *work);
                *row = has_memory ? (uint32_t) job->busiest.count : 0;
                continue;
            }
            struct tim_top_work *sum = &job->busiest.items[*row - 1];
            sum->self_ns += work->self_ns;
            sum->total_ns += work->total_ns;
            sum->laps += work->laps;
        }
    }
    for (size_t i = 0; i < job->busiest.count; i++) {
        struct tim_top_work *sum = &job->busiest.items[i];
        job->paths.items[sum->path].row = 0;
        sum->self_ns = TIM_MAX(sum->self_ns, 0);
    }
    tim_top_sort(job, job->order);
    return has_memory;
}

struct sorting {
    const struct tim_top_path *paths;
    enum tim_top_order order;
};

static double key_of(const struct tim_top_work *work, enum tim_top_order order)
{
    return order == TIM_TOP_BY_LAPS    ? work->laps
           : order == TIM_TOP_BY_TOTAL ? work->total_ns
                                       : work->self_ns;
}

static int compare_works(const void *first, const void *second, void *context)
{
    const struct tim_top_work *a = first, *b = second;
    const struct sorting *sorting = context;
    double x = key_of(a, sorting->order), y = key_of(b, sorting->order);
    int order = sorting->order == TIM_TOP_BY_NAME ? strverscmp(sorting->paths[a->path].label->text,
                                                               sorting->paths[b->path].label->text)
                                                  : (x < y) - (x > y);
    return order ? order : (a->path > b->path) - (a->path < b->path);
}

void tim_top_sort(struct tim_top_job *job, enum tim_top_order order)
{
    job->order = order;
    if (job->busiest.count > 0)
        qsort_r(job->busiest.items, job->busiest.count, sizeof *job->busiest.items, compare_works,
                &(struct sorting){ job->paths.items, order });
}
