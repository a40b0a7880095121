#include "profile/summary.h"

#include <errno.h>

#include "base/map.h"
#include "profile/image_writer.h"
#include "profile/imbalance.h"
#include "profile/switched_off.h"
#include "profile/totals.h"

struct writer {
    struct tim_image_writer image;
    const struct tim_profile *profile;
    struct tim_map labels; /* those that have been written */
    uint32_t rows;
};

static uint32_t write_label(struct writer *writer, const struct tim_label *label)
{
    uint32_t fresh = (uint32_t) writer->labels.count + 1;
    uint32_t id = tim_map_add(&writer->labels, label->note, fresh);
    writer->image.lacks_memory |= !id;
    if (id == fresh)
        tim_image_append_label(&writer->image, id, label->text);
    return id;
}

/* The tree's points are sorted, so each row's follow those of the one before. */
static void write_buckets(struct writer *writer, const struct tim_totals *totals, uint32_t row,
                          size_t *next)
{
    struct tim_summary_bucket *last = NULL;
    for (; totals->columns && *next < totals->points.count &&
           totals->points.items[*next].column / totals->columns == row;
         ++*next) {
        const struct tim_point *point = &totals->points.items[*next];
        struct tim_summary_bucket bucket = { (uint32_t) (point->column % totals->columns),
                                             tim_key_of(point->value), point->weight };
        if (last && last->column == bucket.column && last->key == bucket.key)
            last->laps += bucket.laps;
        else if ((last = tim_image_append(&writer->image, sizeof *last)))
            *last = bucket;
    }
}

static void write_row(struct writer *writer, const struct tim_tree *tree, uint32_t component,
                      uint32_t index, size_t *next_point)
{
    const struct tim_row *row = &tree->rows.items[index];
    const struct tim_row_total *total = tim_row_total(tree->totals, index);
    uint32_t label = write_label(writer, row->label);
    size_t start = writer->image.out->count;
    struct tim_summary_row_record *record = tim_image_append(
        &writer->image, sizeof *record + tree->totals->columns * sizeof record->columns[0]);
    if (!record)
        return;
    *record = (struct tim_summary_row_record){
        .component = component,
        .parent = row->parent ? writer->rows + row->parent : 0,
        .label = label,
        .flags = (row->is_region ? TIM_SUMMARY_IS_REGION : 0) |
                 (total->holds_frees ? TIM_SUMMARY_HOLDS_FREES : 0),
        .open = row->open,
        .threads = total->threads,
        .open_ns = total->open_ns,
    };
    for (uint32_t i = 0; i < tree->totals->columns; i++) {
        const struct tim_column_total *column = &total->columns[i];
        record->columns[i] = (struct tim_summary_column){
            column->laps, column->sum,        column->exact_sum,           column->min,
            column->max,  column->deviations, .children = column->children
        };
    }
    for (uint32_t value = 0; value < tree->component->value_count; value++) {
        uint32_t first = tree->totals->first_column[value];
        record->columns[first].slowest =
            tim_slowest_total(total, &total->columns[first], tree->component->values[value].rule);
        record->columns[first].imbalance = *tim_tree_imbalance(tree, index, value);
    }
    write_buckets(writer, tree->totals, index, next_point);
    uint32_t tag = tim_tag(TIM_RECORD_SUMMARY_ROW, writer->image.out->count - start);
    memcpy(writer->image.out->items + start, &tag, sizeof tag);
}

static void write_component(struct writer *writer, uint32_t id)
{
    const struct timemory_component *component = writer->profile->components.items[id];
    struct tim_tree tree;
    if (!tim_image_append_component(&writer->image, id, component) || !component->value_count ||
        (writer->image.lacks_memory = tim_tree_gather(&tree, writer->profile, component) < 0))
        return;
    writer->image.lacks_memory = tim_imbalance_find(&tree) < 0;
    size_t next_point = 0;
    for (uint32_t row = 1; row < tree.rows.count && !writer->image.lacks_memory; row++)
        write_row(writer, &tree, id, row, &next_point);
    writer->rows += (uint32_t) tree.rows.count - 1;
    tim_tree_free(&tree);
}

static void write_switched_off(struct writer *writer)
{
    tim_switched_off_list list = { 0 };
    writer->image.lacks_memory |= tim_switched_off_gather(writer->profile, &list) < 0;
    for (size_t i = 0; i < list.count; i++) {
        const struct tim_switched_off *one = &list.items[i];
        struct tim_switched_off_record *record = tim_image_append_record(
            &writer->image, TIM_RECORD_SWITCHED_OFF, sizeof *record + one->function->length + 1);
        if (!record)
            break;
        record->reason = one->reason | (one->processes - 1) << TIM_OFF_REASON_BITS;
        record->tick = (uint64_t) one->after_ns;
        memcpy(record->name, one->function->text, one->function->length);
    }
    TIM_ARRAY_FREE(list);
}

/* Its ticks are nanoseconds since the start of each process. */
static void describe_processes(struct writer *writer, struct tim_file_header *header)
{
    const struct tim_process *first = writer->profile->processes.items;
    tim_image_append_process(&writer->image, first);

    *header = first->image->header;
    header->flags = TIM_FILE_FINISHED;
    header->threads = header->started_tick = header->last_tick = 0;
    header->ns_per_tick = 1;
    struct tim_summary_record *totals =
        tim_image_append_record(&writer->image, TIM_RECORD_SUMMARY, sizeof *totals);
    for (size_t i = 0; totals && i < writer->profile->processes.count; i++) {
        const struct tim_process *process = &first[i];
        header->flags |= process->overflowed ? TIM_FILE_OVERFLOWED : 0;
        header->threads += process->threads;
        header->last_tick = TIM_MAX(header->last_tick, (uint64_t) process->elapsed_ns);
        totals->processes += process->stands_for;
        totals->overhead_ns += process->overhead_ns;
        totals->busy_ns += process->busy_ns;
        totals->worst_thread_overhead_ns =
            TIM_MAX(totals->worst_thread_overhead_ns, process->worst_thread_overhead_ns);
    }
}

static bool can_summarize(const struct tim_profile *profile)
{
    for (size_t i = 0; i < profile->components.count; i++)
        if (profile->components.items[i]->flags & TIMEMORY_ROW_PER_LAP)
            return false;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_image *image = profile->processes.items[i].image;
        if (image->addresses || image->has_intervals || image->header.flags & TIM_FILE_TRACED)
            return false;
        for (uint32_t set = 0; set < image->set_limit; set++)
            if (image->sets[set] && image->sets[set]->scope & TIMEMORY_SCOPE_TIMELINE)
                return false;
    }
    return true;
}

int tim_summary_write(tim_bytes *out, const struct tim_profile *profile)
{
    struct start {
        struct tim_chunk image;
        struct tim_file_header header;
        struct tim_chunk records;
    };

    if (!can_summarize(profile))
        return -ENOTSUP;
    struct writer writer = { .image.out = out, .profile = profile };
    struct tim_file_header header;
    size_t offset = out->count;
    tim_image_append(&writer.image, sizeof(struct start));
    describe_processes(&writer, &header);
    write_switched_off(&writer);
    for (uint32_t id = 0; id < profile->components.count; id++)
        write_component(&writer, id);
    tim_map_free(&writer.labels);
    if (writer.image.lacks_memory)
        return -ENOMEM;

    struct start *start = (void *) (out->items + offset);
    header.size = out->count - offset - sizeof start->image;
    *start = (struct start){ { TIM_CHUNK_IMAGE, 0, out->count - offset },
                             header,
                             { TIM_CHUNK_RECORDS, 0, header.size - sizeof header } };
    start->header.checksum = tim_checksum_add(0, &start->records);
    return 0;
}
