#include "profile/summary.h"

#include "profile/merge.h"

const char *tim_summary_row_read(struct tim_summary_row *rows, size_t earlier, size_t size)
{
    struct tim_summary_row *row = &rows[earlier];
    const struct tim_summary_row_record *record = row->record;
    if (!row->component || !row->label || record->parent > earlier ||
        (record->parent && rows[record->parent - 1].component != row->component))
        return "a row of a summary refers to something that is missing";
    size_t columns = 0;
    for (uint32_t i = 0; i < row->component->value_count; i++)
        columns += TIM_MAX(tim_rule_cells(row->component->values[i].rule), 1);
    size_t fixed = sizeof *record + columns * sizeof record->columns[0];
    if (size < fixed)
        return "a row of a summary lacks some of its values";
    row->buckets = (const void *) &record->columns[columns];
    row->bucket_count = (size - fixed) / sizeof *row->buckets;
    for (size_t i = 0; i < row->bucket_count; i++)
        if (row->buckets[i].column >= columns || row->buckets[i].key < -TIM_LARGEST_KEY ||
            row->buckets[i].key > TIM_LARGEST_KEY)
            return "a histogram of a summary is out of range";
    return NULL;
}

/* They count as the row's latest thread, whose total is that of their slowest. */
static void add_threads(const struct merge *merge, struct tim_row_total *total,
                        const struct tim_summary_row_record *record)
{
    const struct timemory_component *component = merge->tree->component;
    tim_merge_begin_thread(merge, total);
    for (uint32_t value = 0; value < component->value_count; value++) {
        uint32_t first = merge->totals->first_column[value];
        struct tim_column_total *column = &total->columns[first];
        column->latest = record->columns[first].slowest;
        column->slowest = total->threads == 1 ? column->latest : column->slowest;
        if (component->values[value].rule == TIMEMORY_RULE_RATIO) {
            column[1].latest = column->latest;
            column[2].latest = 1;
        }
    }
    total->threads += record->threads - 1;
    total->latest_tree = 0;
}

static bool add_row(struct merge *merge, uint32_t index, const struct tim_summary_row *from)
{
    const struct tim_summary_row_record *record = from->record;
    struct tim_row *row = &merge->tree->rows.items[index];
    struct tim_row_total *total = tim_row_total(merge->totals, index);
    if (!tim_merge_list_contributor(merge, index, 0))
        return false;
    if (record->threads)
        add_threads(merge, total, record);
    for (uint32_t i = 0; i < merge->totals->columns; i++) {
        const struct tim_summary_column *column = &record->columns[i];
        tim_column_add_laps(&total->columns[i],
                            &(struct tim_column_total){ column->laps, column->sum,
                                                        column->exact_sum, column->min, column->max,
                                                        .deviations = column->deviations });
        total->columns[i].children += column->children;
    }
    row->count = total->columns[0].laps;
    row->open += record->open;
    row->is_region |= (record->flags & TIM_SUMMARY_IS_REGION) != 0;
    total->holds_frees |= (record->flags & TIM_SUMMARY_HOLDS_FREES) != 0;
    total->open_ns += record->open_ns;
    for (size_t i = 0; merge->with_percentiles && i < from->bucket_count; i++) {
        const struct tim_summary_bucket *bucket = &from->buckets[i];
        bool is_whole = merge->sources[bucket->column].type != TIMEMORY_TYPE_REAL;
        if (!tim_points_add(merge->totals,
                            (uint64_t) index * merge->totals->columns + bucket->column,
                            tim_bucket_middle(bucket->key, is_whole), bucket->laps))
            return false;
    }
    return true;
}

bool tim_merge_add_summary(struct merge *merge)
{
    const struct tim_image *image = merge->image;
    TIM_ARRAY(uint32_t) places = { 0 }; /* the row of each record */
    bool is_added = TIM_ARRAY_RESERVE(places, image->summary_row_count + 1) && places.items;
    for (size_t i = 0; is_added && i < image->summary_row_count; i++) {
        const struct tim_summary_row *from = &image->summary_rows[i];
        if (from->component != merge->tree->component)
            continue;
        places.items[i + 1] =
            tim_merge_find_row(merge, places.items[from->record->parent], 0, from->label, true);
        is_added = places.items[i + 1] && add_row(merge, places.items[i + 1], from);
    }
    TIM_ARRAY_FREE(places);
    return is_added;
}
