#include "profile/activity.h"

#include <errno.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/cpu.h"
#include "profile/image.h"
#include "profile/scan.h"

#define MOST_ATTEMPTS 100
/* How far a young process's tick rate, and its pair of start times, may be off. */
#define RATE_DOUBT 0.05
#define START_DOUBT_NS 1e8

uint32_t tim_region_limit(const struct tim_process *process)
{
    return process->image->node_limit;
}

bool tim_region_work(const struct tim_process *process, uint32_t number,
                     struct tim_region_work *work)
{
    const struct tim_image *image = process->image;
    const struct tim_node_head *head = image->nodes[number].head;
    if (!head || image->sets[head->set]->scope & TIM_SCOPE_CHARGED)
        return false;
    struct tim_cell cell;
    work->laps = tim_read_cell(tim_image_cells(image, head), &cell);
    work->ticks = cell.sum.whole;
    return true;
}

struct tim_region tim_region_at(const struct tim_process *process, uint32_t number)
{
    const struct tim_image *image = process->image;
    const struct tim_image_node *node = &image->nodes[number];
    const struct tim_image_node *parent = &image->nodes[node->parent];
    return (struct tim_region){
        .label = image->labels[node->head->label],
        .parent = parent->head ? node->parent : 0,
        .is_nested = parent->head && parent->tree == node->tree &&
                     !(image->sets[node->head->set]->scope & TIM_SCOPE_ALONGSIDE) &&
                     tim_tag_type(parent->head->tag) != TIM_RECORD_INHERITED_NODE,
    };
}

/* The file does not say which clock ticks, so each is tried against the process's age. 0 if neither
 * fits, as after a suspend. */
static uint64_t present_tick(const struct tim_file_header *header)
{
    double age_ns = (double) tim_clock_ns(CLOCK_BOOTTIME) - (double) header->started_boottime_ns;
    uint64_t ticks[] = { (uint64_t) tim_clock_ns(CLOCK_MONOTONIC), tim_cpu_counter() };
    for (size_t i = header->ns_per_tick == 1 ? 0 : 1; i < TIM_COUNT_OF(ticks); i++) {
        double ns = (double) (ticks[i] - header->started_tick) * header->ns_per_tick;
        if (__builtin_fabs(ns - age_ns) <= RATE_DOUBT * age_ns + START_DOUBT_NS)
            return ticks[i];
    }
    return 0;
}

/* A lap that ends while we look would be in `earlier` too, so the slot is read on both sides. */
static bool read_slot(struct tim_activity *activity, const struct tim_process *process,
                      const struct tim_slot *live)
{
    struct tim_slot slot, again;
    struct tim_region_work earlier;
    uint64_t now = 0;
    tim_read_words(&again, live, sizeof again);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        slot = again;
        activity->tick = TIM_MAX(activity->tick, slot.tick);
        if (!slot.node || slot.node >= tim_region_limit(process) ||
            !tim_region_work(process, (uint32_t) slot.node, &earlier))
            return true;
        /* Scanning a large file takes longer than many a lap. */
        now = activity->is_live ? present_tick(&process->image->header) : 0;
        tim_cpu_load_fence();
        tim_read_words(&again, live, sizeof again);
        if (again.node == slot.node && again.tick == slot.tick)
            break;
    }
    struct tim_open_lap *lap = TIM_ARRAY_APPEND(activity->laps);
    if (lap)
        *lap = (struct tim_open_lap){ .label = tim_region_at(process, (uint32_t) slot.node).label,
                                      .thread = process->image->nodes[slot.node].tree,
                                      .region = (uint32_t) slot.node,
                                      .tick = slot.tick,
                                      .ns = now > slot.tick
                                                ? (double) (now - slot.tick) * activity->ns_per_tick
                                                : 0,
                                      .earlier = earlier };
    return lap != NULL;
}

static bool add_thread(struct tim_activity *activity, uint32_t thread)
{
    struct tim_thread_place *place = TIM_ARRAY_APPEND(activity->threads);
    if (place)
        *place = (struct tim_thread_place){ .thread = thread };
    return place != NULL;
}

static bool read_record(struct tim_activity *activity, const struct tim_process *process,
                        const struct tim_scan *scan)
{
    if (scan->type == TIM_RECORD_TREE) {
        struct tim_tree_record tree;
        tim_read_words(&tree, scan->record, sizeof tree);
        return !tree.attached_tick || add_thread(activity, scan->tree);
    }
    if (scan->type != TIM_RECORD_SLOTS)
        return true;
    const struct tim_slots_record *record = scan->record;
    for (size_t i = 0; i < (scan->size - sizeof *record) / sizeof record->slots[0]; i++)
        if (!read_slot(activity, process, &record->slots[i]))
            return false;
    return true;
}

static int compare_laps(const void *first, const void *second)
{
    const struct tim_open_lap *a = first, *b = second;
    if (a->thread != b->thread)
        return TIM_ORDER(a->thread, b->thread);
    return a->tick != b->tick ? TIM_ORDER(a->tick, b->tick) : TIM_ORDER(a->region, b->region);
}

/* Of two entries for one thread, that with the laps comes first. */
static int compare_places(const void *first, const void *second)
{
    const struct tim_thread_place *a = first, *b = second;
    return a->thread != b->thread ? TIM_ORDER(a->thread, b->thread)
                                  : TIM_ORDER(b->lap_count, a->lap_count);
}

static bool place_threads(struct tim_activity *activity)
{
    struct tim_open_lap *laps = activity->laps.items;
    if (laps)
        qsort(laps, activity->laps.count, sizeof *laps, compare_laps);
    for (size_t i = 0; laps && i < activity->laps.count; i++) {
        if (laps[i].ns == 0)
            laps[i].ns = (double) (activity->tick - laps[i].tick) * activity->ns_per_tick;
        if ((i == 0 || laps[i].thread != laps[i - 1].thread) &&
            !add_thread(activity, laps[i].thread))
            return false;
        struct tim_thread_place *place = &activity->threads.items[activity->threads.count - 1];
        place->first_lap = i - place->lap_count++;
    }
    struct tim_thread_place *places = activity->threads.items;
    if (!places)
        return true;
    qsort(places, activity->threads.count, sizeof *places, compare_places);
    size_t kept = 0;
    for (size_t i = 0; i < activity->threads.count; i++)
        if (kept == 0 || places[i].thread != places[kept - 1].thread)
            places[kept++] = places[i];
    activity->threads.count = kept;
    return true;
}

int tim_activity_read(struct tim_activity *activity, const struct tim_process *process)
{
    const struct tim_image *image = process->image;
    struct tim_file_header header;
    tim_read_words(&header, image->mapping.bytes, sizeof header);
    activity->threads.count = activity->laps.count = 0;
    activity->started_tick = header.started_tick;
    activity->tick = TIM_MAX(header.last_tick, header.started_tick);
    activity->ns_per_tick = header.ns_per_tick;
    activity->finished = header.flags & TIM_FILE_FINISHED;

    /* Before the slots, so that a lap seen open has surely lasted until this moment. */
    activity->is_live =
        process->fate == TIM_FATE_RUNNING && !process->is_copy && !activity->finished;
    if (activity->is_live)
        activity->tick = TIM_MAX(activity->tick, present_tick(&header));

    struct tim_scan scan;
    size_t nodes = 0;
    bool has_memory = true;
    for (tim_scan_start(&scan, &image->mapping, 1); has_memory && tim_scan_next(&scan);) {
        nodes += scan.type >= TIM_RECORD_NODE && scan.type <= TIM_RECORD_INHERITED_NODE;
        has_memory = read_record(activity, process, &scan);
    }
    activity->outgrown = nodes != image->nodes_seen || header.size != image->mapping.size;
    if (has_memory && place_threads(activity))
        return 0;
    activity->threads.count = activity->laps.count = 0;
    return -ENOMEM;
}

void tim_activity_free(struct tim_activity *activity)
{
    TIM_ARRAY_FREE(activity->threads);
    TIM_ARRAY_FREE(activity->laps);
}
