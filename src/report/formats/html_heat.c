/* The largest rows on each rank, process or thread. Each rank or process is merged on its own, so
 * memory does not grow with their number times all the rows. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "base/json.h"
#include "base/map.h"
#include "profile/ranks.h"
#include "report/formats/html_parts.h"
#include "report/formats/metric.h"
#include "report/formats/owners.h"

#define MOST_COLUMNS 256
#define MOST_PROCESSES_WITH_THREADS 64
#define NO_ROW UINT32_MAX

struct owner {
    const struct tim_process *process;
    uint32_t thread;
    double totals[TIM_PAGE_LARGEST_ROWS]; /* NAN where it did not run */
};

struct wanted_row {
    uint8_t slot;  /* in the metric's `largest`, counted from 1; else 0 */
    bool has_twin; /* in a timeline, where a path does not tell which lap is meant */
};
_Static_assert(TIM_PAGE_LARGEST_ROWS <= UINT8_MAX, "slots are bytes");

struct heat_map {
    const struct tim_page_metric *metric;
    enum tim_grouping grouping;
    struct tim_map rows; /* by parent and label */
    TIM_ARRAY(struct wanted_row) wanted;
    TIM_ARRAY(uint32_t) merged_rows; /* for each row of the part at hand */
    TIM_ARRAY(struct owner) owners;
    bool is_first;
};

static uint64_t key_of(uint32_t parent, const struct tim_label *label)
{
    return (uint64_t) parent << 32 | (uint32_t) label->note;
}

static bool index_rows(struct heat_map *map)
{
    const struct tim_page_metric *metric = map->metric;
    const struct tim_tree *tree = metric->tree;
    if (!TIM_ARRAY_RESERVE(map->wanted, tree->rows.count) || !map->wanted.items)
        return false;
    for (uint32_t i = 1; i < tree->rows.count; i++) {
        const struct tim_row *row = &tree->rows.items[i];
        uint32_t first = tim_map_add(&map->rows, key_of(row->parent, row->label), i);
        if (!first)
            return false;
        map->wanted.items[first].has_twin |= first != i;
    }
    for (size_t i = 0; i < metric->largest_count; i++)
        map->wanted.items[metric->rows.items[metric->largest[i]]].slot = (uint8_t) (i + 1);
    return true;
}

/* Fills `owners` with the place of each thread of the part among the map's owners. */
static bool add_owners(struct heat_map *map, const struct tim_tree *part,
                       size_t owners[TIM_OTHER_THREADS + 1])
{
    bool has_rows[TIM_OTHER_THREADS + 1] = { map->grouping == TIM_BY_RANK };
    for (uint32_t row = 1; row < part->rows.count; row++)
        has_rows[tim_row_owner(part, row).thread] = true;
    for (uint32_t thread = 0; thread <= TIM_OTHER_THREADS; thread++) {
        owners[thread] = map->owners.count;
        if (!has_rows[thread])
            continue;
        struct owner *owner = TIM_ARRAY_APPEND(map->owners);
        if (!owner)
            return false;
        owner->process = part->profile->processes.items;
        owner->thread = thread;
        for (size_t i = 0; i < TIM_PAGE_LARGEST_ROWS; i++)
            owner->totals[i] = NAN;
    }
    return true;
}

static void add_total(const struct tim_tree *part, uint32_t row, uint32_t value, double *total)
{
    struct tim_figures figures;
    tim_tree_figures(part, row, value, &figures);
    bool is_running =
        part->rows.items[row].open && part->component->values[value].rule == TIMEMORY_RULE_ELAPSED;
    if (!part->rows.items[row].count && !is_running)
        return;
    bool adds_up = tim_metric_adds_up(part->component, value);
    double own = tim_metric_kind(part->component, value) == TIM_METRIC_LEVEL
                     ? figures.max
                     : figures.total + figures.open_at_least;
    *total = adds_up && !isnan(*total) ? *total + own : fmax(*total, own);
}

static bool add_part(struct heat_map *map, const struct tim_profile *profile)
{
    struct tim_tree part;
    if (tim_tree_merge(&part, profile, map->metric->tree->component,
                       map->grouping == TIM_BY_THREAD ? TIM_BY_THREAD : TIM_MERGE_ALL, false) < 0)
        return false;
    size_t owners[TIM_OTHER_THREADS + 1];
    bool has_memory = TIM_ARRAY_RESERVE(map->merged_rows, part.rows.count) &&
                      map->merged_rows.items && add_owners(map, &part, owners);
    for (uint32_t i = 1; has_memory && i < part.rows.count; i++) {
        const struct tim_row *own = &part.rows.items[i];
        uint32_t row =
            tim_map_get(&map->rows, key_of(map->merged_rows.items[own->parent], own->label));
        struct wanted_row wanted = map->wanted.items[row];
        map->merged_rows.items[i] = row && !wanted.has_twin ? row : NO_ROW;
        if (wanted.slot && !wanted.has_twin)
            add_total(
                &part, i, map->metric->value,
                &map->owners.items[owners[tim_row_owner(&part, i).thread]].totals[wanted.slot - 1]);
    }
    tim_tree_free(&part);
    return has_memory;
}

static bool gather(struct heat_map *map)
{
    const struct tim_profile *profile = map->metric->tree->profile;
    map->owners.count = 0;
    struct tim_profile part;
    for (size_t next = 0; next < profile->processes.count; next += part.processes.count) {
        int32_t rank = profile->processes.items[next].rank;
        part = tim_profile_part(profile, next, map->grouping == TIM_BY_RANK ? rank + 1LL : -1);
        part.processes.count = TIM_MAX(part.processes.count, 1);
        if ((map->grouping != TIM_BY_RANK || rank >= 0) && !add_part(map, &part))
            return false;
    }
    return true;
}

static void write_owner(struct tim_emitter *out, const struct heat_map *map,
                        const struct owner *owner)
{
    const struct tim_profile *profile = map->metric->tree->profile;
    char process[32] = "", thread[32] = "";
    if (owner->process->rank >= 0 && map->grouping != TIM_BY_PROCESS)
        snprintf(process, sizeof process, "rank %d", (int) owner->process->rank);
    else if (owner->process->is_imported)
        snprintf(process, sizeof process, "input %td", owner->process - profile->processes.items);
    else if (profile->processes.count > 1)
        snprintf(process, sizeof process, "pid %d", (int) owner->process->pid);
    if (map->grouping == TIM_BY_THREAD && owner->thread == TIM_OTHER_THREADS)
        snprintf(thread, sizeof thread, "other threads");
    else if (map->grouping == TIM_BY_THREAD)
        snprintf(thread, sizeof thread, "thread %u", owner->thread);
    tim_emit_text(out, process);
    tim_emit_text(out, *process && *thread ? ", " : "");
    tim_emit_text(out, thread);
}

static void write_columns(struct tim_emitter *out, const struct heat_map *map, size_t step)
{
    for (size_t first = 0; first < map->owners.count; first += step) {
        size_t last = TIM_MIN(first + step, map->owners.count) - 1;
        tim_emit_text(out, first ? ",\"" : ",\"columns\":[\"");
        write_owner(out, map, &map->owners.items[first]);
        if (last > first) {
            tim_emit_text(out, " to ");
            write_owner(out, map, &map->owners.items[last]);
        }
        tim_emit_char(out, '"');
    }
    tim_emit_char(out, ']');
}

/* A column of several owners has their largest total, since a mean would hide a straggler. */
static void write_cells(struct tim_emitter *out, const struct heat_map *map, size_t step)
{
    tim_emit_text(out, ",\"cells\":[");
    for (size_t slot = 0; slot < map->metric->largest_count; slot++) {
        tim_emit_text(out, slot ? ",\n[" : "\n[");
        for (size_t first = 0; first < map->owners.count; first += step) {
            double largest = NAN;
            for (size_t i = first; i < TIM_MIN(first + step, map->owners.count); i++)
                largest = fmax(largest, map->owners.items[i].totals[slot]);
            tim_emit_bytes(out, ",", first > 0);
            tim_page_write_amount(out, map->metric, largest);
        }
        tim_emit_char(out, ']');
    }
    tim_emit_char(out, ']');
}

static bool write_map(struct tim_emitter *out, struct heat_map *map, enum tim_grouping grouping,
                      const char *name)
{
    map->grouping = grouping;
    if ((!map->wanted.items && !index_rows(map)) || !gather(map))
        return false;
    if (map->owners.count < 2)
        return true;
    size_t step = (map->owners.count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    tim_emit_text(out, map->is_first ? "{\"over\":" : ",{\"over\":");
    map->is_first = false;
    tim_json_string(out, name);
    tim_emit_text(out, ",\"perColumn\":");
    tim_json_unsigned(out, step);
    write_columns(out, map, step);
    write_cells(out, map, step);
    tim_emit_char(out, '}');
    return true;
}

static bool has_threads_to_compare(const struct tim_profile *profile)
{
    if (profile->adds_up_threads || profile->processes.count > MOST_PROCESSES_WITH_THREADS)
        return false;
    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].threads > 1)
            return true;
    return false;
}

int tim_page_write_heat_maps(struct tim_emitter *out, const struct tim_page_metric *metric)
{
    const struct tim_profile *profile = metric->tree->profile;
    struct heat_map map = { .metric = metric, .is_first = true };
    bool has_detail = !tim_profile_has_summary(profile), has_memory = true;
    tim_emit_text(out, ",\n\"heatMaps\":[");
    if (has_detail && tim_profile_rank_count(profile) > 1)
        has_memory = write_map(out, &map, TIM_BY_RANK, "ranks");
    else if (has_detail && profile->processes.count > 1)
        has_memory = write_map(out, &map, TIM_BY_PROCESS, "processes");
    if (has_memory && has_detail && has_threads_to_compare(profile))
        has_memory = write_map(out, &map, TIM_BY_THREAD, "threads");
    tim_emit_char(out, ']');
    tim_map_free(&map.rows);
    TIM_ARRAY_FREE(map.wanted);
    TIM_ARRAY_FREE(map.merged_rows);
    TIM_ARRAY_FREE(map.owners);
    return has_memory ? 0 : -ENOMEM;
}
