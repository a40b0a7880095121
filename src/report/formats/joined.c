#include "report/formats/joined.h"

#include <errno.h>
#include <stdlib.h>

#include "report/formats/metric.h"
#include "report/formats/path_rows.h"
#include "report/formats/shape.h"

static struct tim_joined_column *add_column(struct tim_joined *joined)
{
    if (!joined->tree.rows.count && !TIM_ARRAY_APPEND(joined->tree.rows))
        return NULL;
    return TIM_ARRAY_APPEND(joined->columns);
}

/* 0 without memory. */
static uint32_t find_row(struct tim_joined *joined, struct tim_joined_column *column,
                         uint32_t parent, const char *text, size_t length)
{
    size_t fresh = joined->tree.rows.count;
    if (!TIM_ARRAY_RESERVE(column->figures, fresh + 1))
        return 0;
    uint32_t row =
        tim_path_row_add(&joined->tree, &joined->labels, &joined->places, parent, text, length);
    if (row == fresh)
        joined->tree.rows.items[row].is_hidden = true;
    while (column->figures.count <= row)
        column->figures.items[column->figures.count++] = NAN;
    return row;
}

static bool add_row(struct tim_joined *joined, const struct tim_tree *tree, uint32_t from,
                    uint32_t value, uint32_t *places)
{
    struct tim_joined_column *column = &joined->columns.items[joined->columns.count - 1];
    const struct tim_row *row = &tree->rows.items[from];
    places[from] = places[row->parent];
    if (tim_labels_find(&joined->skipped, row->label->text, row->label->length))
        return true;
    uint32_t to = find_row(joined, column, places[from], row->label->text, row->label->length);
    if (!(places[from] = to))
        return false;
    struct tim_row *joint = &joined->tree.rows.items[to];
    joint->is_hidden &= row->is_hidden;
    joint->open = TIM_MAX(joint->open, row->open);
    joint->is_partial |= row->is_partial && !joined->skipped.table.count;
    joint->is_switched_off |= row->is_switched_off;
    if (!row->count && !row->open)
        return true;
    double size = tim_metric_size(tree, from, value), *figure = &column->figures.items[to];
    *figure = isnan(*figure)                               ? size
              : tim_metric_adds_up(tree->component, value) ? *figure + size
                                                           : TIM_MAX(*figure, size);
    return true;
}

int tim_joined_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context)
{
    struct tim_profile profile = *report->profile;
    struct tim_report by_path = *report;
    profile.joins_laps = true;
    by_path.profile = &profile;
    by_path.spare = NULL;
    return tim_report_each_tree(&by_path, visit, context);
}

int tim_joined_add(struct tim_joined *joined, const struct tim_tree *tree, uint32_t value)
{
    uint32_t *places = calloc(tree->rows.count, sizeof *places);
    bool has_memory = places && add_column(joined);
    for (uint32_t row = 0; has_memory && (row = tim_tree_next(tree, row));)
        has_memory = add_row(joined, tree, row, value, places);
    for (uint32_t row = 1; has_memory && row < tree->rows.count; row++)
        has_memory = !tree->rows.items[row].is_hidden || add_row(joined, tree, row, value, places);
    free(places);
    return has_memory ? 0 : -ENOMEM;
}

int tim_joined_add_one(struct tim_joined *joined, const char *label, double figure)
{
    struct tim_joined_column *column = add_column(joined);
    uint32_t row = column ? find_row(joined, column, 0, label, strlen(label)) : 0;
    if (row) {
        joined->tree.rows.items[row].is_hidden = false;
        column->figures.items[row] = figure;
    }
    return row ? 0 : -ENOMEM;
}

void tim_joined_finish(struct tim_joined *joined)
{
    tim_tree_link_rows(&joined->tree);
    tim_tree_drop_hidden_rows(&joined->tree);
}

void tim_joined_free(struct tim_joined *joined)
{
    for (size_t i = 0; i < joined->columns.count; i++)
        TIM_ARRAY_FREE(joined->columns.items[i].figures);
    TIM_ARRAY_FREE(joined->columns);
    tim_tree_free(&joined->tree);
    tim_map_free(&joined->places);
    tim_labels_free(&joined->labels);
    tim_labels_free(&joined->skipped);
}
