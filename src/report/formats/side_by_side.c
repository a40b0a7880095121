#include "report/formats/side_by_side.h"

#include <errno.h>
#include <stdlib.h>

#include "report/formats/joined.h"
#include "report/formats/metric.h"

struct metric {
    const struct timemory_value *value;
    char name[TIM_METRIC_NAME_SIZE];
};

struct sides {
    struct tim_joined joined;
    TIM_ARRAY(struct metric) metrics;
    bool has_samples;
};

bool tim_report_is_side_by_side(const struct tim_report *report)
{
    size_t chosen = 0;
    for (size_t i = 0; i < report->profile->components.count; i++)
        chosen += tim_shape_values(report->shape.components, report->profile->components.items[i],
                                   NULL) != 0;
    return report->shape.components && chosen > 1 && report->grouping == TIM_MERGE_ALL &&
           !report->lines;
}

static int add_values(const struct tim_tree *tree, void *context)
{
    struct sides *sides = context;
    for (uint32_t value = 0; value < tree->component->value_count; value++) {
        if (!tim_tree_shows(tree, value))
            continue;
        struct metric *metric = TIM_ARRAY_APPEND(sides->metrics);
        if (!metric || tim_joined_add(&sides->joined, tree, value) < 0)
            return -ENOMEM;
        sides->has_samples |= tim_metric_kind(tree->component, value) == TIM_METRIC_SAMPLED;
        metric->value = &tree->component->values[value];
        tim_metric_name(tree->component, value, metric->name);
    }
    return 0;
}

static struct tim_sheet_heading heading_of(const void *context, size_t column)
{
    const struct sides *sides = context;
    return (struct tim_sheet_heading){ sides->metrics.items[column].name, NULL };
}

static struct tim_sheet_cell cell_of(const void *context, uint32_t row, size_t column)
{
    const struct sides *sides = context;
    return tim_sheet_amount(sides->metrics.items[column].value,
                            tim_joined_at(&sides->joined, row, column));
}

int tim_text_side_by_side(const struct tim_terminal *terminal, const struct tim_report *report,
                          struct tim_table_marks *marks)
{
    struct sides sides = { 0 };
    int result = tim_joined_each_tree(report, add_values, &sides);
    if (result == 0 && sides.metrics.count > 0) {
        tim_joined_finish(&sides.joined);
        tim_terminal_title(terminal, "Totals; of an amount on several threads, the largest one's%s",
                           sides.has_samples ? ", but samples are summed" : "");
        tim_text_sheet(terminal,
                       &(struct tim_sheet){ &sides.joined.tree, sides.metrics.count, 1, &sides,
                                            heading_of, cell_of },
                       marks);
        tim_text_hidden_rows(terminal, &sides.joined.tree);
    }
    tim_joined_free(&sides.joined);
    TIM_ARRAY_FREE(sides.metrics);
    return result;
}
