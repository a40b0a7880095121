#include "profile/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "profile/image.h"
#include "profile/scan.h"
#include "profile/tree.h"

#define STILL_OPEN UINT64_MAX
#define FIRST_MADE_UP_ID (1 << 22) /* Linux has no pid this high */
/* Beyond these, only the lane after the latest is tried, which suits a queue. */
#define SEARCHED_LANES 8

struct item {
    struct tim_event event;
    uint32_t thread;
    uint32_t below; /* the lap that it is nested in on its lane, counted from 1 */
};

struct lane {
    struct tim_track track;
    uint32_t top;
};

struct walk {
    const struct tim_trace_visitor *visitor;
    int64_t origin_ns;
    uint32_t tracks;
    struct tim_map pids;

    const struct tim_process *process;
    struct tim_track process_track;
    TIM_ARRAY(struct item) items;
    TIM_ARRAY(struct lane) lanes;
    size_t latest_lane;
};

static bool add(struct walk *walk, struct tim_event event, uint32_t thread)
{
    const struct tim_image *image = walk->process->image;
    if (event.node >= image->node_limit || !image->nodes[event.node].head)
        return true;
    struct item *item = TIM_ARRAY_APPEND(walk->items);
    if (item)
        *item = (struct item){ event, thread == UINT32_MAX ? image->nodes[event.node].tree : thread,
                               0 };
    return item != NULL;
}

static int compare_items(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    const uint64_t keys[][2] = { { a->thread, b->thread },
                                 { a->event.counter, b->event.counter },
                                 { a->event.tick, b->event.tick },
                                 { b->event.end_tick, a->event.end_tick },
                                 { a->event.node, b->event.node } };
    for (size_t i = 0; i < TIM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* A lap is in the ring before its slot is cleared, and a running process may have ended it since.
 */
static bool add_open_laps(struct walk *walk)
{
    const struct tim_image *image = walk->process->image;
    struct tim_map open = { 0 };
    TIM_ARRAY(bool) has_ended = { 0 };
    bool has_memory = TIM_ARRAY_RESERVE(has_ended, image->open_slot_count + 1) && has_ended.items;
    for (uint32_t i = 0; has_memory && i < image->open_slot_count; i++)
        has_memory = tim_map_add(
            &open, tim_hash_pair(image->open_slots[i].tick, image->open_slots[i].node), i + 1);
    for (size_t i = 0; has_memory && i < walk->items.count; i++) {
        const struct tim_event *event = &walk->items.items[i].event;
        has_ended
            .items[event->counter ? 0
                                  : tim_map_get(&open, tim_hash_pair(event->tick, event->node))] =
            true;
    }
    for (uint32_t i = 0; has_memory && i < image->open_slot_count; i++)
        has_memory =
            has_ended.items[i + 1] || add(walk,
                                          (struct tim_event){ image->open_slots[i].tick,
                                                              { STILL_OPEN },
                                                              (uint32_t) image->open_slots[i].node,
                                                              0 },
                                          UINT32_MAX);
    tim_map_free(&open);
    TIM_ARRAY_FREE(has_ended);
    return has_memory;
}

static bool read_items(struct walk *walk)
{
    const struct tim_image *image = walk->process->image;
    tim_bytes copy = { 0 };
    bool has_memory = true;
    walk->items.count = 0;
    for (size_t i = 0; has_memory && i < image->events_count; i++) {
        const struct tim_image_events *events = &image->events[i];
        if (!(has_memory = TIM_ARRAY_RESERVE(copy, events->size) && copy.items))
            break;
        struct tim_events_record *record = (void *) copy.items;
        tim_read_events(record, events->record, events->size);
        for (uint32_t j = 0; has_memory && j < record->count; j++)
            has_memory = add(walk, record->events[j], events->tree);
    }
    TIM_ARRAY_FREE(copy);
    if (!has_memory || !add_open_laps(walk))
        return false;
    if (walk->items.count)
        qsort(walk->items.items, walk->items.count, sizeof(struct item), compare_items);
    return true;
}

static int64_t time_of(const struct walk *walk, uint64_t tick)
{
    const struct tim_file_header *header = &walk->process->image->header;
    double ns = tick > header->started_tick
                    ? (double) (tick - header->started_tick) * header->ns_per_tick
                    : 0;
    ns += (double) ((uint64_t) header->started_ns - (uint64_t) walk->origin_ns);
    return ns < 9e18 ? (int64_t) ns : INT64_MAX;
}

static struct tim_track track_for(struct walk *walk, uint32_t thread, const char *lead,
                                  const char *ending)
{
    struct tim_track track = { ++walk->tracks, walk->process_track.number, walk->process_track.pid,
                               .counter = NULL };
    snprintf(track.name, sizeof track.name,
             thread < TIM_OTHER_THREADS ? "%sthread %u%s" : "%sother threads %u%s", lead, thread,
             ending);
    return track;
}

static void end_laps(struct walk *walk, struct lane *lane, uint64_t until)
{
    for (const struct item *top; lane->top; lane->top = top->below) {
        top = &walk->items.items[lane->top - 1];
        if (top->event.end_tick > until)
            break;
        walk->visitor->lap(walk->visitor->context, &lane->track,
                           time_of(walk, TIM_MAX(top->event.end_tick, top->event.tick)), NULL);
    }
}

static bool fits(struct walk *walk, size_t index, const struct tim_event *lap)
{
    struct lane *lane = &walk->lanes.items[index];
    end_laps(walk, lane, lap->tick);
    return !lane->top || walk->items.items[lane->top - 1].event.end_tick >= lap->end_tick;
}

static struct lane *find_lane(struct walk *walk, const struct item *lap)
{
    size_t count = walk->lanes.count;
    for (size_t i = 0; i < TIM_MIN(count, SEARCHED_LANES); i++)
        if (fits(walk, i, &lap->event))
            return &walk->lanes.items[i];
    size_t next = walk->latest_lane + 1 < count ? walk->latest_lane + 1 : 0;
    walk->latest_lane = TIM_MAX(next, SEARCHED_LANES);
    if (walk->latest_lane < count && fits(walk, walk->latest_lane, &lap->event))
        return &walk->lanes.items[walk->latest_lane];
    walk->latest_lane--;
    struct lane *lane = TIM_ARRAY_APPEND(walk->lanes);
    if (!lane)
        return NULL;
    *lane = (struct lane){ track_for(walk, lap->thread, "", count ? ", overlapping" : ""), 0 };
    lane->track.tid =
        count || lap->thread ? FIRST_MADE_UP_ID + (int32_t) lane->track.number : lane->track.pid;
    walk->visitor->track(walk->visitor->context, &lane->track);
    return lane;
}

static bool visit_laps(struct walk *walk, struct item *first, const struct item *end)
{
    const struct tim_image *image = walk->process->image;
    walk->lanes.count = walk->latest_lane = 0;
    for (struct item *lap = first; lap < end; lap++) {
        struct lane *lane = find_lane(walk, lap);
        if (!lane)
            return false;
        lap->below = lane->top;
        lane->top = (uint32_t) (lap - walk->items.items) + 1;
        walk->visitor->lap(walk->visitor->context, &lane->track, time_of(walk, lap->event.tick),
                           image->labels[image->nodes[lap->event.node].head->label]);
    }
    for (size_t i = 0; i < walk->lanes.count; i++)
        end_laps(walk, &walk->lanes.items[i], STILL_OPEN - 1);
    return true;
}

static void visit_levels(struct walk *walk, const struct item *first, const struct item *end)
{
    const struct tim_image *image = walk->process->image;
    const struct tim_image_set *set = image->sets[image->nodes[first->event.node].head->set];
    for (uint32_t i = 0; i < set->count; i++) {
        const struct timemory_component *component = set->members[i].component;
        uint32_t value = first->event.counter - tim_counter_of(set->members[i].id, 0);
        if (value >= component->value_count)
            continue;
        char lead[TIM_TRACK_NAME_SIZE / 2];
        const char *name = component->value_count > 1 ? component->values[value].name : "";
        snprintf(lead, sizeof lead, "%.64s%s%.64s, ", component->name, *name ? "." : "",
                 name + strspn(name, " "));
        struct tim_track track = track_for(walk, first->thread, lead, "");
        track.counter = &component->values[value];
        walk->visitor->track(walk->visitor->context, &track);
        for (const struct item *item = first; item < end; item++)
            if (__builtin_isfinite(item->event.level))
                walk->visitor->level(walk->visitor->context, &track,
                                     time_of(walk, item->event.tick), item->event.level);
    }
}

static bool visit_process(struct walk *walk)
{
    const struct tim_process *process = walk->process;
    struct tim_track *track = &walk->process_track;
    *track = (struct tim_track){ .number = ++walk->tracks };
    track->process_number = track->number;
    uint32_t owner = tim_map_add(&walk->pids, (uint32_t) process->pid, track->number);
    track->pid = owner == track->number && process->pid > 0 && process->pid < FIRST_MADE_UP_ID
                     ? process->pid
                     : FIRST_MADE_UP_ID + (int32_t) track->number;
    int used = process->rank < 0 ? 0 : sprintf(track->name, "rank %d: ", (int) process->rank);
    tim_process_program(process, track->name + used);
    if (!owner || !read_items(walk))
        return false;
    walk->visitor->track(walk->visitor->context, track);
    for (size_t first = 0, end = 0; first < walk->items.count; first = end) {
        struct item *items = walk->items.items;
        while (end < walk->items.count && items[end].thread == items[first].thread &&
               items[end].event.counter == items[first].event.counter)
            end++;
        if (items[first].event.counter)
            visit_levels(walk, &items[first], &items[end]);
        else if (!visit_laps(walk, &items[first], &items[end]))
            return false;
    }
    return true;
}

int tim_trace_visit(const struct tim_profile *profile, const struct tim_trace_visitor *visitor)
{
    struct walk walk = { .visitor = visitor, .origin_ns = INT64_MAX };
    for (size_t i = 0; i < profile->processes.count; i++)
        walk.origin_ns = TIM_MIN(walk.origin_ns, profile->processes.items[i].started_ns);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < profile->processes.count; i++) {
        walk.process = &profile->processes.items[i];
        has_memory = !(walk.process->image->header.flags & TIM_FILE_TRACED) || visit_process(&walk);
        tim_profile_show_progress(profile, "writing events", i + 1);
    }
    tim_map_free(&walk.pids);
    TIM_ARRAY_FREE(walk.items);
    TIM_ARRAY_FREE(walk.lanes);
    return has_memory ? 0 : -ENOMEM;
}

struct tim_trace_totals tim_trace_totals(const struct tim_profile *profile)
{
    struct tim_trace_totals totals = { 0 };
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_image *image = profile->processes.items[i].image;
        totals.is_traced |= (image->header.flags & TIM_FILE_TRACED) != 0;
        totals.wants_file |= (image->header.flags & TIM_FILE_WANTS_TRACE_FILE) != 0;
        totals.kept += image->kept_events;
        totals.dropped += image->dropped_events;
    }
    return totals;
}
