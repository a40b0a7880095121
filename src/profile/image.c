/* Indexing an image. No id, size or count in it is trusted. Since a running process adds records
 * between our passes, one pass counts and the later ones stay within what it saw.
 * Whatever refers to a record that we did not see is newer than our reading, and is left out. */
#include "profile/image.h"

#include <errno.h>
#include <stdlib.h>

#include "base/merge_rule.h"
#include "os/cpu.h"
#include "os/demangle.h"
#include "os/own_calls.h"
#include "profile/addresses.h"
#include "profile/component_record.h"
#include "profile/outcome.h"
#include "profile/scan.h"
#include "profile/summary.h"
#include "profile/switched_off.h"

#define MOST_COMPONENT_IDS 4096
#define MOST_EVENTS (UINT64_C(1) << 56)

struct reader {
    struct tim_profile *profile;
    struct tim_process *process;
    struct tim_image *image;
    struct tim_scan start;
    size_t id_bound;
    size_t slot_limit;
    size_t spread_limit;
    size_t events_limit;
    uint64_t *events_seen; /* by each tree, so far */
    uint64_t device_events_seen;
    uint32_t running_count;
    struct tim_image_member *components;
    uint32_t component_limit;
    double *overhead_ticks; /* of each tree */
    double busy_ticks;
    bool has_addresses;
    size_t summary_row_limit;
    const struct tim_summary_record *summary;
    const char *damage;
};

static int damaged(struct reader *reader, const char *what)
{
    reader->damage = what;
    return -EBADMSG;
}

static void *allocate(struct reader *reader, size_t count, size_t size)
{
    return tim_arena_allocate(&reader->profile->arena, count * size);
}

static int visit(struct reader *reader, int (*visitor)(struct reader *, const struct tim_scan *))
{
    struct tim_scan scan = reader->start;
    int result = 0;
    while (result == 0 && tim_scan_next(&scan))
        result = visitor(reader, &scan);
    return scan.damaged ? damaged(reader, "a chunk or record has an impossible length") : result;
}

static int check_checksum(struct reader *reader)
{
    struct tim_scan scan = reader->start;
    uint64_t checksum = 0;
    for (const struct tim_chunk *chunk; (chunk = tim_scan_next_chunk(&scan));)
        checksum = tim_checksum_add(checksum, chunk);
    return checksum == reader->image->header.checksum && !scan.damaged
               ? 0
               : damaged(reader, "its checksum does not match");
}

static size_t slots_in(const struct tim_scan *scan)
{
    return (scan->size - sizeof(struct tim_slots_record)) / sizeof(struct tim_slot);
}

static int raise_limit(struct reader *reader, uint32_t *limit, uint32_t id, size_t bound)
{
    if (id < bound)
        *limit = TIM_MAX(*limit, id + 1);
    else if (!(reader->image->header.flags & TIM_FILE_PARTIAL))
        return damaged(reader, "an id is out of range");
    return 0;
}

static int count_record(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_image *image = reader->image;
    if (raise_limit(reader, &image->tree_limit, scan->tree, reader->id_bound) < 0)
        return -EBADMSG;
    switch (scan->type) {
    case TIM_RECORD_LABEL:
        return raise_limit(reader, &image->label_limit,
                           ((const struct tim_label_record *) scan->record)->id, reader->id_bound);
    case TIM_RECORD_COMPONENT:
        return raise_limit(reader, &reader->component_limit,
                           ((const struct tim_component_record *) scan->record)->id,
                           MOST_COMPONENT_IDS);
    case TIM_RECORD_SET:
        return raise_limit(reader, &image->set_limit,
                           ((const struct tim_set_record *) scan->record)->id, TIM_MAX_SETS + 1);
    case TIM_RECORD_NODE:
    case TIM_RECORD_GUESSED_NODE:
    case TIM_RECORD_INHERITED_NODE:
        image->nodes_seen++;
        return raise_limit(reader, &image->node_limit,
                           ((const struct tim_node_head *) scan->record)->id, reader->id_bound);
    case TIM_RECORD_SLOTS:
        for (size_t i = 0; i < slots_in(scan); i++) {
            struct tim_slot slot;
            tim_read_words(&slot, &((const struct tim_slots_record *) scan->record)->slots[i],
                           sizeof slot);
            image->header.last_tick = TIM_MAX(image->header.last_tick, slot.tick);
        }
        reader->slot_limit += slots_in(scan);
        return 0;
    case TIM_RECORD_INTERVALS:
        image->has_intervals = true;
        return 0;
    case TIM_RECORD_SUMMARY:
        reader->summary = scan->record;
        return 0;
    case TIM_RECORD_SUMMARY_ROW:
        reader->summary_row_limit++;
        return 0;
    case TIM_RECORD_LAPS:
    case TIM_RECORD_BUCKETS:
        reader->spread_limit++;
        return 0;
    case TIM_RECORD_EVENTS:
    case TIM_RECORD_DEVICE_EVENTS:
        reader->events_limit++;
        return 0;
    case TIM_RECORD_ADDRESS:
        reader->has_addresses = true;
        return 0;
    default:
        return 0;
    }
}

static int allocate_indexes(struct reader *reader)
{
    struct tim_image *image = reader->image;
    image->nodes = allocate(reader, image->node_limit, sizeof *image->nodes);
    image->clearings = allocate(reader, image->tree_limit, sizeof *image->clearings);
    reader->overhead_ticks = allocate(reader, image->tree_limit, sizeof *reader->overhead_ticks);
    image->labels = allocate(reader, image->label_limit, sizeof *image->labels);
    image->sets = allocate(reader, image->set_limit, sizeof *image->sets);
    image->running = allocate(reader, reader->slot_limit + 1, sizeof *image->running);
    image->spreads = allocate(reader, reader->spread_limit, sizeof *image->spreads);
    reader->components = allocate(reader, reader->component_limit, sizeof *reader->components);
    image->summary_rows = allocate(reader, reader->summary_row_limit, sizeof *image->summary_rows);
    image->open_slots = allocate(reader, reader->slot_limit, sizeof *image->open_slots);
    image->events = allocate(reader, reader->events_limit, sizeof *image->events);
    reader->events_seen = allocate(reader, image->tree_limit, sizeof *reader->events_seen);
    return image->open_slots && image->events && reader->events_seen && image->summary_rows &&
                   image->nodes && image->clearings && image->labels && image->sets &&
                   image->running && image->spreads && reader->components && reader->overhead_ticks
               ? 0
               : -ENOMEM;
}

static int read_process(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_process *process = reader->process;
    const char *at = ((const struct tim_process_record *) scan->record)->strings;
    const char **strings[] = { &process->run, &process->host, &process->boot_id,
                               &process->command };
    for (size_t i = 0; i < TIM_COUNT_OF(strings); i++)
        if (!(*strings[i] = tim_take_string(&at, (const char *) scan->record + scan->size)))
            return damaged(reader, "the description of the process is cut short");
    return 0;
}

static struct tim_label *label_for(struct reader *reader, const char *text)
{
    tim_hooks_suppressed++;
    char *demangled = tim_demangle(text);
    struct tim_label *label = tim_profile_label(reader->profile, demangled ? demangled : text);
    if (demangled)
        free(demangled);
    tim_hooks_suppressed--;
    return label;
}

static int read_label(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_label_record *record = scan->record;
    const char *at = record->text;
    if (!tim_take_string(&at, (const char *) record + scan->size))
        return damaged(reader, "a label has no end");
    if (record->id >= reader->image->label_limit)
        return 0;
    struct tim_label *label = label_for(reader, record->text);
    if (!label)
        return -ENOMEM;
    reader->image->labels[record->id] = label;
    return 0;
}

static int64_t to_ns(const struct tim_file_header *header, double ticks)
{
    double ns = ticks * header->ns_per_tick;
    return ns > 0 && ns < 9e18 ? (int64_t) ns : 0;
}

static int read_switched_off(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_switched_off_record *record = scan->record;
    const struct tim_file_header *header = &reader->image->header;
    const char *at = record->name;
    if (!tim_take_string(&at, (const char *) record + scan->size))
        return damaged(reader, "the name of a function has no end");
    struct tim_switched_off *one = allocate(reader, 1, sizeof *one);
    if (!one || !(one->function = label_for(reader, record->name)))
        return -ENOMEM;
    one->reason = record->reason % (1U << TIM_OFF_REASON_BITS);
    one->processes = (record->reason >> TIM_OFF_REASON_BITS) + 1;
    if (record->tick > header->started_tick)
        one->after_ns = to_ns(header, (double) (record->tick - header->started_tick));
    one->next = reader->process->switched_off;
    reader->process->switched_off = one;
    return 0;
}

static bool have_same_values(const struct timemory_component *first,
                             const struct timemory_component *second)
{
    if (first->value_count != second->value_count ||
        (first->flags ^ second->flags) & TIM_SUMS_UPWARDS)
        return false;
    for (uint32_t i = 0; i < first->value_count; i++)
        if (first->values[i].rule != second->values[i].rule ||
            first->values[i].type != second->values[i].type ||
            first->values[i].merge != second->values[i].merge ||
            first->values[i].quantity != second->values[i].quantity ||
            strcmp(first->values[i].name, second->values[i].name) != 0)
            return false;
    return true;
}

static int read_component(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_component_record *record = scan->record;
    struct tim_profile *profile = reader->profile;
    if (record->id >= reader->component_limit)
        return 0;
    reader->components[record->id].cleared_at = TIM_LOAD(record->cleared_at);
    struct timemory_component *component;
    int result = tim_component_record_read(record, scan->size, &profile->arena, &component);
    if (result < 0)
        return result == -ENOMEM ? result : damaged(reader, "a component is badly described");

    for (size_t i = 0; i < profile->components.count; i++) {
        const struct timemory_component *known = profile->components.items[i];
        if (strcmp(known->name, component->name) == 0 && have_same_values(known, component)) {
            reader->components[record->id].component = known;
            return 0;
        }
    }
    if (profile->components.count == MOST_COMPONENT_IDS)
        return damaged(reader, "there are too many components");
    const struct timemory_component **added = TIM_ARRAY_APPEND(profile->components);
    if (!added)
        return -ENOMEM;
    *added = reader->components[record->id].component = component;
    return 0;
}

static double ticks_until_last(const struct reader *reader, uint64_t tick)
{
    uint64_t last = reader->image->header.last_tick;
    return tick < last ? (double) (last - tick) : 0;
}

static int read_tree(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_tree_record tree;
    tim_read_words(&tree, scan->record, sizeof tree);
    if (scan->tree < reader->image->tree_limit) {
        reader->image->clearings[scan->tree] = tree.clearings;
        reader->overhead_ticks[scan->tree] += (double) tree.slow_ticks;
    }
    reader->busy_ticks += (double) tree.earlier_ticks +
                          (tree.attached_tick ? ticks_until_last(reader, tree.attached_tick) : 0);
    return 0;
}

static int read_node(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_node_head *head = scan->record;
    struct tim_image *image = reader->image;
    if (head->parent >= head->id)
        return damaged(reader, "a region is older than its parent");
    if (head->id >= image->node_limit || scan->tree >= image->tree_limit)
        return 0;
    if (image->nodes[head->id].head)
        return damaged(reader, "two regions have one id");
    image->nodes[head->id] =
        (struct tim_image_node){ .head = head, .parent = head->parent, .tree = scan->tree };
    return 0;
}

static int read_events(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_image *image = reader->image;
    const struct tim_events_record *record = scan->record;
    if (image->events_count == reader->events_limit || scan->tree >= image->tree_limit)
        return 0;
    /* In this order, or a record that is being reused could seem full of its next events. */
    uint64_t first;
    struct tim_events_record head;
    tim_read_words(&first, &record->first, sizeof first);
    tim_cpu_load_fence();
    tim_read_words(&head, record, sizeof head);
    if (head.count > (scan->size - sizeof head) / sizeof *head.events || first >= MOST_EVENTS)
        return damaged(reader, "a piece of its timeline has an impossible count");
    bool is_device = scan->type == TIM_RECORD_DEVICE_EVENTS;
    image->events[image->events_count++] =
        (struct tim_image_events){ record, scan->size, is_device ? TIM_DEVICES : scan->tree };
    uint64_t *seen = is_device ? &reader->device_events_seen : &reader->events_seen[scan->tree];
    image->all_events += TIM_MAX(*seen, first + head.count) - *seen;
    *seen = TIM_MAX(*seen, first + head.count);
    image->kept_events += head.count;
    return 0;
}

static int read_definition(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_image *image = reader->image;
    switch (scan->type) {
    case TIM_RECORD_PROCESS:
        return read_process(reader, scan);
    case TIM_RECORD_TREE:
        return read_tree(reader, scan);
    case TIM_RECORD_OUTCOME:
        return tim_outcome_read(reader->profile, reader->process, scan, &reader->damage);
    case TIM_RECORD_LABEL:
        return read_label(reader, scan);
    case TIM_RECORD_SWITCHED_OFF:
        return read_switched_off(reader, scan);
    case TIM_RECORD_COMPONENT:
        return read_component(reader, scan);
    case TIM_RECORD_NODE:
    case TIM_RECORD_GUESSED_NODE:
    case TIM_RECORD_INHERITED_NODE:
        return read_node(reader, scan);
    case TIM_RECORD_EVENTS:
    case TIM_RECORD_DEVICE_EVENTS:
        return read_events(reader, scan);
    case TIM_RECORD_LAPS:
    case TIM_RECORD_BUCKETS:
        if (image->spread_count < reader->spread_limit)
            image->spreads[image->spread_count++] =
                (struct tim_image_spread){ scan->record, scan->size };
        return 0;
    default:
        return 0;
    }
}

static int read_set(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_set_record *record = scan->record;
    if (sizeof *record + record->count * sizeof record->components[0] > scan->size)
        return damaged(reader, "a set of components is cut short");
    if (record->id >= reader->image->set_limit)
        return 0;
    struct tim_image_set *set =
        allocate(reader, 1, sizeof *set + record->count * sizeof set->members[0]);
    if (!set)
        return -ENOMEM;
    *set = (struct tim_image_set){ record->scope, record->max_depth, 1, record->count };
    for (uint32_t i = 0; i < set->count; i++) {
        uint16_t id = record->components[i];
        const struct timemory_component *component =
            id < reader->component_limit ? reader->components[id].component : NULL;
        if (!component)
            return 0;
        set->members[i] = (struct tim_image_member){ component, set->cells,
                                                     reader->components[id].cleared_at, id };
        for (uint32_t value = 0; value < component->value_count; value++)
            set->cells += tim_rule_cells(component->values[value].rule);
    }
    reader->image->sets[record->id] = set;
    return 0;
}

static int read_slots(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_image *image = reader->image;
    for (size_t i = 0; i < slots_in(scan); i++) {
        const struct tim_slot *place = &((const struct tim_slots_record *) scan->record)->slots[i];
        struct tim_slot slot;
        tim_read_words(&slot, place, sizeof slot);
        if (slot.node == 0 || slot.node >= image->node_limit)
            continue;
        struct tim_image_node *node = &image->nodes[slot.node];
        if (!node->running && reader->running_count == reader->slot_limit)
            continue;
        if (!node->running)
            node->running = ++reader->running_count;
        if (image->open_slot_count < reader->slot_limit)
            image->open_slots[image->open_slot_count++] = place;
        image->running[node->running].laps++;
        image->running[node->running].ticks += ticks_until_last(reader, slot.tick);
    }
    return 0;
}

static int read_summary_row(struct reader *reader, const struct tim_scan *scan)
{
    struct tim_image *image = reader->image;
    const struct tim_summary_row_record *record = scan->record;
    if (image->summary_row_count == reader->summary_row_limit)
        return 0;
    image->summary_rows[image->summary_row_count] = (struct tim_summary_row){
        .record = record,
        .component = record->component < reader->component_limit
                         ? reader->components[record->component].component
                         : NULL,
        .label = record->label < image->label_limit ? image->labels[record->label] : NULL,
    };
    const char *damage =
        tim_summary_row_read(image->summary_rows, image->summary_row_count++, scan->size);
    return damage ? damaged(reader, damage) : 0;
}

static int read_reference(struct reader *reader, const struct tim_scan *scan)
{
    if (scan->type == TIM_RECORD_SUMMARY_ROW)
        return read_summary_row(reader, scan);
    return scan->type == TIM_RECORD_SET     ? read_set(reader, scan)
           : scan->type == TIM_RECORD_SLOTS ? read_slots(reader, scan)
                                            : 0;
}

/* Also adds up what the laps cost. */
static int check_nodes(struct reader *reader)
{
    struct tim_image *image = reader->image;
    for (uint32_t id = 1; id < image->node_limit; id++) {
        const struct tim_node_head *head = image->nodes[id].head;
        if (!head)
            continue;
        const struct tim_image_set *set =
            head->set < image->set_limit ? image->sets[head->set] : NULL;
        if (!set || head->label >= image->label_limit || !image->labels[head->label] ||
            (head->parent && !image->nodes[head->parent].head)) {
            image->nodes[id].head = NULL;
        } else if (tim_tag_size(head->tag) < sizeof *head + (uint64_t) image->header.node_scratch +
                                                 set->cells * sizeof(struct tim_node_cell)) {
            return damaged(reader, "a region lacks some of its values");
        } else {
            reader->overhead_ticks[image->nodes[id].tree] +=
                image->header.ticks_per_region *
                (double) tim_read_laps(tim_image_cells(image, head));
        }
    }
    return 0;
}

static void describe_process(const struct reader *reader)
{
    const struct tim_file_header *header = &reader->image->header;
    struct tim_process *process = reader->process;
    process->pid = header->pid;
    process->build = header->build;
    process->rank = header->rank;
    process->started_ns = header->started_ns;
    process->started_boottime_ns = header->started_boottime_ns;
    process->is_copy = header->copied_ns != 0;
    process->elapsed_ns = to_ns(header, ticks_until_last(reader, header->started_tick));
    double overhead = 0, worst = 0;
    for (uint32_t tree = 0; tree < reader->image->tree_limit; tree++) {
        overhead += reader->overhead_ticks[tree];
        worst = TIM_MAX(worst, reader->overhead_ticks[tree]);
    }
    process->overhead_ns = to_ns(header, overhead);
    process->worst_thread_overhead_ns = to_ns(header, worst);
    process->busy_ns = TIM_MAX(to_ns(header, reader->busy_ticks), process->elapsed_ns);
    process->stands_for = reader->summary ? reader->summary->processes : 1;
    if ((process->is_summary = reader->summary != NULL)) {
        process->overhead_ns = reader->summary->overhead_ns;
        process->worst_thread_overhead_ns = reader->summary->worst_thread_overhead_ns;
        process->busy_ns = reader->summary->busy_ns;
    }
    process->threads = header->threads;
    process->finished = header->flags & TIM_FILE_FINISHED;
    process->partial = header->flags & TIM_FILE_PARTIAL;
    process->overflowed = header->flags & TIM_FILE_OVERFLOWED;
    if (header->flags & TIM_FILE_POSTHUMOUS)
        process->fate = TIM_FATE_DIED;
    else if (!process->finished && !process->outcome)
        process->checkpoint_ns = header->copied_ns;
    process->image = reader->image;
}

int tim_image_read(struct tim_profile *profile, struct tim_process *process,
                   const struct tim_span *spans, size_t count, const char **damage)
{
    struct reader reader = { .profile = profile, .process = process };
    reader.image = allocate(&reader, 1, sizeof *reader.image);
    if (!reader.image)
        return -ENOMEM;
    tim_read_words(&reader.image->header, spans[0].bytes, sizeof reader.image->header);
    tim_scan_start(&reader.start, spans, count);
    /* Far more ids than these bytes can define, yet few enough to index in proportion. */
    reader.id_bound = (size_t) 1 << 16;
    for (size_t i = 0; i < count; i++)
        reader.id_bound = TIM_MIN(reader.id_bound + spans[i].size / 8, UINT32_MAX);

    int result = reader.image->header.checksum ? check_checksum(&reader) : 0;
    result = result < 0 ? result : visit(&reader, count_record);
    result = result < 0 ? result : allocate_indexes(&reader);
    result = result < 0 ? result : visit(&reader, read_definition);
    result = result < 0 ? result : visit(&reader, read_reference);
    if (result == 0 && reader.has_addresses)
        result = tim_addresses_read(profile, reader.image, &reader.start, &reader.damage);
    result = result < 0 ? result : check_nodes(&reader);
    result = result < 0 ? result : tim_image_resolve_parents(reader.image);
    if (result == 0 && reader.image->has_intervals)
        result =
            tim_intervals_read(&reader.image->intervals, &reader.start,
                               !reader.image->header.copied_ns, &profile->arena, &reader.damage);
    if (result == 0 && !process->run)
        result = damaged(&reader, "the description of the process is missing");
    if (result == 0)
        describe_process(&reader);
    *damage = reader.damage;
    return result;
}
