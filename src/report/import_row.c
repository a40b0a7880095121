#include "report/import_row.h"

#include <math.h>

#include "base/merge_rule.h"

#define MOST_LAPS 9e18

static const void *member(const struct tim_row_reader *reader, const void *node, const char *key)
{
    return tim_document_member(reader->document, node, key);
}

/* A single value stands alone. */
static const void *part(const struct tim_row_reader *reader, const void *node, const char *key,
                        uint32_t value)
{
    struct tim_cursor cursor = { .parent = member(reader, node, key) };
    const void *item = cursor.parent;
    for (uint32_t i = 0; tim_lists_values(&reader->component) && i <= value; i++)
        item = tim_document_next(reader->document, &cursor);
    return item;
}

static double number(const struct tim_row_reader *reader, const void *node, const char *key,
                     uint32_t value)
{
    return tim_document_number(reader->document, part(reader, node, key, value));
}

/* As component_json.c states it. */
static void take_merge(struct timemory_value *value, const char *merge)
{
    if (strcmp(merge, "weighted") == 0)
        value->rule = TIMEMORY_RULE_RATIO;
    else if (strcmp(merge, "max") == 0)
        value->merge = TIMEMORY_MERGE_MAX;
    else if (strcmp(merge, "min") == 0)
        value->merge = TIMEMORY_MERGE_MIN;
}

void tim_row_reader_start(struct tim_row_reader *reader, const struct tim_document *document,
                          const void *header, const char *name,
                          const struct timemory_component *known)
{
    uint32_t count = 0;
    for (struct tim_cursor cursor = { .parent = tim_document_member(document, header, "type") };
         count < TIMEMORY_MAX_VALUES && tim_document_next(document, &cursor);)
        count++;
    bool is_list_of_one = count == 1;
    count = TIM_MAX(count, 1);
    reader->document = document;
    reader->is_known = known && known->value_count == count && !is_list_of_one;
    reader->component = reader->is_known
                            ? *known
                            : (struct timemory_component){ .name = name, .enumerator = INT32_MAX };
    if (reader->component.flags & TIM_SUMS_UPWARDS)
        reader->component.flags ^= TIM_SUMS_UPWARDS | TIM_WAS_SUMMED_UPWARDS;
    reader->component.flags |= is_list_of_one ? TIMEMORY_CHOSEN_VALUES : 0;
    bool states_merges = !reader->is_known && member(reader, header, "merge");
    reader->component.flags |= states_merges ? TIMEMORY_CHOSEN_VALUES | TIM_WAS_SUMMED_UPWARDS : 0;
    reader->component.values = reader->values;
    reader->component.value_count = count;
    reader->cells = 1;
    for (uint32_t i = 0; i < count; i++) {
        struct timemory_value *value = &reader->values[i];
        *value =
            reader->is_known
                ? known->values[i]
                : (struct timemory_value){
                      .name = tim_document_text(document, part(reader, header, "type", i)),
                      .unit = tim_document_text(document, part(reader, header, "unit_repr", i)),
                      .type = TIMEMORY_TYPE_REAL
                  };
        if (states_merges)
            take_merge(value, tim_document_text(document, part(reader, header, "merge", i)) ?: "");
        if (!reader->is_known && count == 1)
            reader->component.label = value->name;
        double scale = reader->is_known ? number(reader, header, "unit_value", i) : 1;
        reader->scales[i] = scale > 0 ? scale : 1;
        reader->cells += tim_rule_cells(value->rule);
    }
}

/* A node with several laps lists too few of them for percentiles, which is as it should be. */
static void fill(struct tim_node_cell *cell, uint64_t laps, uint32_t type, double sum, double min,
                 double max, double stddev)
{
    cell->sequence = 2 * laps;
    cell->cell = (struct tim_cell){
        .sum.whole = (uint64_t) tim_number_from_real(type, sum).integer,
        .min = laps == 1 ? sum : min,
        .max = laps == 1 ? sum : max,
        .first = sum / (double) laps,
        .last = NAN,
        .squares = laps == 1 ? 0 : stddev * stddev * (double) (laps - 1),
    };
}

static bool read_value(struct tim_row_reader *reader, const void *row, uint32_t index,
                       uint64_t laps, struct tim_node_cell *cells)
{
    const struct timemory_value *value = &reader->values[index];
    const void *entry = member(reader, row, "entry"), *stats = member(reader, row, "stats");
    const char *raw_key = member(reader, entry, "accum") ? "accum" : "value";
    const void *shown_node = part(reader, entry, "repr_data", index);
    double shown = tim_document_number(reader->document, shown_node),
           *scale = &reader->scales[index];
    double total = reader->is_known ? number(reader, entry, raw_key, index) : shown;
    if (value->quantity == TIMEMORY_QUANTITY_INSTANT)
        total = 1e9 * number(reader, entry, "time_since_epoch", 0) * (double) laps;
    bool is_ratio = value->rule == TIMEMORY_RULE_RATIO;
    bool is_weighted = is_ratio && tim_weighs_laps(&reader->component);
    if (is_weighted) {
        double weight = tim_document_number(reader->document, member(reader, entry, "weight"));
        weight = weight > 0 ? weight : (double) laps;
        fill(&cells[1], laps, TIMEMORY_TYPE_REAL, total * weight, NAN, NAN, NAN);
        fill(&cells[2], laps, TIMEMORY_TYPE_REAL, weight, NAN, NAN, NAN);
    } else if (is_ratio) {
        /* Beside its amount, a rate has only its denominator. */
        const void *raw = member(reader, entry, raw_key);
        double above = index ? number(reader, entry, raw_key, index - 1)
                             : tim_document_number(reader->document, member(reader, raw, "first"));
        double below =
            index ? total : tim_document_number(reader->document, member(reader, raw, "second"));
        fill(&cells[1], laps, TIMEMORY_TYPE_INTEGER, above, NAN, NAN, NAN);
        fill(&cells[2], laps, TIMEMORY_TYPE_INTEGER, below, NAN, NAN, NAN);
        total = below > 0 ? above / below : above * below * 0;
    }
    bool has_laps =
        tim_document_number(reader->document, member(reader, stats, "count")) == (double) laps;
    if (is_ratio && !is_weighted && index) /* 3.3 shows rates that its own totals contradict */
        has_laps &= fabs(shown * *scale - total) <= total * 1e-6;
    else if (total / shown > 0 && isfinite(total / shown))
        *scale = total / shown;
    total = isnan(total) && !is_ratio ? shown * *scale : total;

    double unit = has_laps ? *scale : NAN;
    double min = number(reader, stats, "min", index) * unit;
    double max = number(reader, stats, "max", index) * unit;
    double sum = total;
    if (is_ratio || value->merge != TIMEMORY_MERGE_SUM) {
        sum = number(reader, stats, "sum", index) * unit;
        sum = isnan(sum) && (laps == 1 || !is_ratio) ? total * (double) laps : sum;
        min = value->merge == TIMEMORY_MERGE_MIN ? total : min;
        max = value->merge == TIMEMORY_MERGE_MAX ? total : max;
    }
    fill(cells, laps, tim_type_of(value), sum, min, max,
         number(reader, stats, "stddev", index) * unit);
    if (value->rule == TIMEMORY_RULE_ELAPSED)
        return total >= 0;
    return !isnan(total) ||
           (shown_node && (is_weighted || !is_ratio) && value->type == TIMEMORY_TYPE_REAL);
}

bool tim_row_read(struct tim_row_reader *reader, const void *row, struct tim_node_cell *cells)
{
    const struct tim_document *document = reader->document;
    const void *entry = member(reader, row, "entry");
    double laps = tim_document_number(document, member(reader, entry, "laps"));
    /* In a tree file of 3.3, `laps` counts one of the threads. */
    double samples =
        tim_document_number(document, member(reader, member(reader, row, "stats"), "count"));
    laps = member(reader, entry, "time_since_epoch") && isnan(laps) ? 1
           : samples > laps                                         ? samples
                                                                    : laps;
    if (!(laps >= 0 && laps < MOST_LAPS))
        return false;
    struct tim_node_cell *next = cells + 1;
    for (uint32_t i = 0; laps >= 1 && i < reader->component.value_count; i++) {
        uint32_t count = tim_rule_cells(reader->values[i].rule);
        if (!read_value(reader, row, i, (uint64_t) laps, count ? next : cells))
            return false;
        next += count;
    }
    return true;
}
