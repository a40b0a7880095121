#include "profile/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/merge_rule.h"
#include "profile/image.h"
#include "profile/scan.h"
#include "profile/tree.h"

#define STILL_OPEN UINT64_MAX
#define DROPPED_EVENTS UINT32_MAX  /* a counter of our own */
#define FIRST_MADE_UP_ID (1 << 22) /* Linux has no pid this high */
/* Beyond these, only the lane after the latest is tried, which suits a queue. */
#define SEARCHED_LANES 8
#define LEAD_SIZE (TIM_TRACK_NAME_SIZE / 2)

struct item {
    struct tim_event event;
    uint32_t thread;
    uint32_t below; /* the lap that it is nested in on its lane, counted from 1 */
};

/* What one record held: the events from `first` to before `end`, and when they were added. */
struct piece {
    uint64_t tree;
    uint64_t first;
    uint64_t end;
    uint64_t first_tick;
    uint64_t last_tick;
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
    TIM_ARRAY(struct piece) pieces;
    TIM_ARRAY(struct lane) lanes;
    size_t latest_lane;
};

static bool add(struct walk *walk, const struct tim_event *event, uint32_t thread)
{
    struct item *item = TIM_ARRAY_APPEND(walk->items);
    if (item)
        *item = (struct item){ *event, thread, 0 };
    return item != NULL;
}

static bool add_if_known(struct walk *walk, const struct tim_event *event)
{
    const struct tim_image *image = walk->process->image;
    return event->node >= image->node_limit || !image->nodes[event->node].head ||
           event->counter == DROPPED_EVENTS || add(walk, event, image->nodes[event->node].tree);
}

static bool add_device_lap(struct walk *walk, const struct tim_event *event)
{
    const struct tim_image *image = walk->process->image;
    return event->node >= image->node_limit || !image->nodes[event->node].head ||
           event->counter >= image->label_limit || !image->labels[event->counter] ||
           add(walk, event, TIM_DEVICES);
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

static int compare_pieces(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    if (a->tree != b->tree)
        return a->tree < b->tree ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static uint64_t tick_of_adding(const struct tim_event *event)
{
    return event->counter ? event->tick : event->end_tick;
}

static bool add_record(struct walk *walk, const struct tim_events_record *record, uint32_t tree)
{
    struct piece *piece = TIM_ARRAY_APPEND(walk->pieces);
    if (!piece)
        return false;
    *piece = (struct piece){ tree, record->first, record->first + record->count,
                             tick_of_adding(&record->events[0]),
                             tick_of_adding(&record->events[record->count - 1]) };
    for (uint32_t i = 0; i < record->count; i++)
        if (!(tree == TIM_DEVICES ? add_device_lap : add_if_known)(walk, &record->events[i]))
            return false;
    return true;
}

/* Or a thread would look idle there. A ring that was read as it turned has several such gaps. */
static bool add_gaps(struct walk *walk)
{
    static const struct piece start;

    struct piece *pieces = walk->pieces.items;
    if (walk->pieces.count)
        qsort(pieces, walk->pieces.count, sizeof *pieces, compare_pieces);
    for (size_t i = 0; i < walk->pieces.count; i++) {
        const struct piece *before =
            i && pieces[i - 1].tree == pieces[i].tree ? &pieces[i - 1] : &start;
        if (pieces[i].first <= before->end)
            continue;
        struct tim_event from = { before->last_tick,
                                  { .level = (double) (pieces[i].first - before->end) },
                                  0,
                                  DROPPED_EVENTS };
        struct tim_event to = { pieces[i].first_tick, { .level = 0 }, 0, DROPPED_EVENTS };
        if (!add(walk, &from, (uint32_t) pieces[i].tree) ||
            !add(walk, &to, (uint32_t) pieces[i].tree))
            return false;
    }
    return true;
}

static bool read_items(struct walk *walk)
{
    const struct tim_image *image = walk->process->image;
    tim_bytes copy = { 0 };
    bool has_memory = true;
    walk->items.count = walk->pieces.count = 0;
    for (size_t i = 0; has_memory && i < image->events_count; i++) {
        const struct tim_image_events *events = &image->events[i];
        has_memory = TIM_ARRAY_RESERVE(copy, events->size) && copy.items &&
                     (!tim_read_events((void *) copy.items, events->record, events->size) ||
                      add_record(walk, (void *) copy.items, events->tree));
    }
    TIM_ARRAY_FREE(copy);
    /* After the events: a running process may have ended a lap meanwhile, and dropped it too. */
    for (uint32_t i = 0; has_memory && i < image->open_slot_count; i++) {
        struct tim_slot slot;
        tim_read_words(&slot, image->open_slots[i], sizeof slot);
        has_memory = add_if_known(
            walk, &(struct tim_event){ slot.tick, { STILL_OPEN }, (uint32_t) slot.node, 0 });
    }
    if (!has_memory || !add_gaps(walk))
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

static struct tim_track track_for(struct walk *walk, const struct item *item, const char *lead,
                                  const char *ending)
{
    struct tim_track track = { ++walk->tracks, walk->process_track.number, walk->process_track.pid,
                               .counter = NULL };
    uint32_t thread = item->thread, name = item->event.counter;
    if (thread == TIM_DEVICES)
        snprintf(track.name, sizeof track.name, "%s%.128s%s", lead,
                 name == DROPPED_EVENTS ? "devices" : walk->process->image->labels[name]->text,
                 ending);
    else
        snprintf(track.name, sizeof track.name,
                 thread < TIM_OTHER_THREADS ? "%sthread %u%s" : "%sother threads %u%s", lead,
                 thread, ending);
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
    const struct item *top = lane->top ? &walk->items.items[lane->top - 1] : NULL;
    /* Kernels of a graph may run side by side, but none runs inside another. */
    return !top || (top->thread != TIM_DEVICES && top->event.end_tick >= lap->end_tick);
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
    *lane = (struct lane){ track_for(walk, lap, "", count ? ", overlapping" : ""), 0 };
    lane->track.tid =
        count || lap->thread ? FIRST_MADE_UP_ID + (int32_t) lane->track.number : lane->track.pid;
    walk->visitor->track(walk->visitor->context, &lane->track);
    return lane;
}

/* A lap is in the ring before its slot is cleared. */
static bool is_repeated(const struct item *lap, const struct item *end)
{
    return lap->event.end_tick == STILL_OPEN && lap + 1 < end &&
           lap[1].event.tick == lap->event.tick && lap[1].event.node == lap->event.node;
}

static bool visit_laps(struct walk *walk, struct item *first, const struct item *end)
{
    const struct tim_image *image = walk->process->image;
    walk->lanes.count = walk->latest_lane = 0;
    for (struct item *lap = first; lap < end; lap++) {
        if (is_repeated(lap, end))
            continue;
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

/* NULL if the event's node has no such value. */
static const struct timemory_value *
describe_counter(const struct tim_image *image, const struct tim_event *event, char lead[LEAD_SIZE])
{
    static const struct timemory_value dropped = { .name = "", .unit = "", .unit_size = 1 };

    if (event->counter == DROPPED_EVENTS) {
        snprintf(lead, LEAD_SIZE, "dropped events, ");
        return &dropped;
    }
    const struct tim_image_set *set = image->sets[image->nodes[event->node].head->set];
    for (uint32_t i = 0; i < set->count; i++) {
        const struct timemory_component *component = set->members[i].component;
        uint32_t value = event->counter - tim_counter_of(set->members[i].id, 0);
        if (value >= component->value_count)
            continue;
        const char *name =
            tim_lists_values(component) ? tim_value_name(&component->values[value]) : "";
        snprintf(lead, LEAD_SIZE, "%.64s%s%.64s, ", component->name, *name ? "." : "", name);
        return &component->values[value];
    }
    return NULL;
}

static void visit_levels(struct walk *walk, const struct item *first, const struct item *end)
{
    char lead[LEAD_SIZE];
    const struct timemory_value *counter =
        describe_counter(walk->process->image, &first->event, lead);
    if (!counter)
        return;
    struct tim_track track = track_for(walk, first, lead, "");
    track.counter = counter;
    walk->visitor->track(walk->visitor->context, &track);
    for (const struct item *item = first; item < end; item++)
        if (__builtin_isfinite(item->event.level))
            walk->visitor->level(walk->visitor->context, &track, time_of(walk, item->event.tick),
                                 item->event.level);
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
        uint32_t counter = items[first].event.counter;
        if (items[first].thread == TIM_DEVICES ? counter == DROPPED_EVENTS : counter != 0)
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
    TIM_ARRAY_FREE(walk.pieces);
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
        totals.dropped += TIM_MAX(image->all_events, image->kept_events) - image->kept_events;
    }
    return totals;
}
