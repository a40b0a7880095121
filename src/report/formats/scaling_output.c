#include <stdio.h>

#include "base/json.h"
#include "report/formats/members.h"
#include "report/formats/path.h"
#include "report/formats/scaling.h"
#include "report/formats/text_table.h"
#include "settings/units.h"

#define GOOD_EFFICIENCY 0.8
#define POOR_EFFICIENCY 0.5

enum {
    TOTAL,
    SPEED_UP,
    EFFICIENCY,
    COLUMNS_PER_SIZE
};

static struct tim_sheet_heading heading_of(const void *context, size_t column)
{
    static const char *const titles[] = { "total", "speed-up", "efficiency" };

    const struct tim_scaling *scaling = context;
    return (struct tim_sheet_heading){ titles[column % COLUMNS_PER_SIZE],
                                       scaling->sizes.items[column / COLUMNS_PER_SIZE].title };
}

static struct tim_sheet_cell cell_of(const void *context, uint32_t row, size_t column)
{
    const struct tim_scaling *scaling = context;
    struct tim_scaling_point point = tim_scaling_at(scaling, row, column / COLUMNS_PER_SIZE);
    if (column % COLUMNS_PER_SIZE == TOTAL || isnan(point.speed_up))
        return tim_sheet_amount(scaling->value, column % COLUMNS_PER_SIZE ? NAN : point.total);
    struct tim_sheet_cell cell = { tim_readable_percent(100 * point.efficiency),
                                   point.efficiency < POOR_EFFICIENCY   ? TIM_STYLE_BAD
                                   : point.efficiency < GOOD_EFFICIENCY ? TIM_STYLE_NOTABLE
                                                                        : TIM_STYLE_NONE };
    if (column % COLUMNS_PER_SIZE == SPEED_UP) {
        snprintf(cell.text.number, sizeof cell.text.number, "%.2f", TIM_MIN(point.speed_up, 1e30));
        cell.style = TIM_STYLE_NONE;
    }
    return cell;
}

int tim_text_scaling(const struct tim_scaling *scaling, struct tim_terminal terminal)
{
    char sizes[768] = "";
    for (size_t i = 0; i < scaling->sizes.count; i++) {
        const struct tim_scaling_size *size = &scaling->sizes.items[i];
        snprintf(sizes + strlen(sizes), sizeof sizes - strlen(sizes), "%s%.15g (%zu run%s)",
                 i ? ", " : "", size->workers, size->runs, tim_plural(size->runs, "s"));
    }
    tim_terminal_paragraph(&terminal, "Sizes     ", "%s, from %s", sizes,
                           scaling->is_sized_by_label
                               ? "the runs' labels"
                               : "the most threads, over all ranks, that ran one region");
    tim_terminal_title(&terminal, "%s %s, as the median of a size's runs", scaling->metric,
                       scaling->scope);
    struct tim_table_marks marks = { 0 };
    tim_text_sheet(&terminal,
                   &(struct tim_sheet){ &scaling->joined.tree,
                                        COLUMNS_PER_SIZE * scaling->sizes.count, COLUMNS_PER_SIZE,
                                        scaling, heading_of, cell_of },
                   &marks);
    tim_text_hidden_rows(&terminal, &scaling->joined.tree);
    tim_text_legend(&terminal, &marks);
    return 0;
}

int tim_json_scaling(const struct tim_scaling *scaling, struct tim_emitter *out)
{
    static const char *const keys[] = { ", \"total\": [", "], \"speedup\": [",
                                        "], \"efficiency\": [" };

    struct tim_display display;
    tim_default_display_of(scaling->value, &display);
    tim_emit_text(out, "{\"format\": 1, \"component\": ");
    tim_json_string(out, scaling->metric);
    tim_member_text(out, "unit", display.unit);
    for (size_t i = 0; i < scaling->sizes.count; i++) {
        tim_emit_text(out, i ? ", {\"size\": " : ",\n \"sizes\": [{\"size\": ");
        tim_json_real(out, scaling->sizes.items[i].workers);
        tim_member_count(out, "runs", scaling->sizes.items[i].runs);
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, "],\n \"rows\": [");
    const struct tim_tree *tree = &scaling->joined.tree;
    struct tim_path path = { 0 };
    for (uint32_t row = 0; (row = tim_path_next(&path, tree, row, out));) {
        tim_emit_text(out, row == tree->rows.items[0].first_child ? "\n  {" : ",\n  {");
        tim_json_path(out, &path);
        for (size_t key = 0; key < COLUMNS_PER_SIZE; key++) {
            for (size_t size = 0; size < scaling->sizes.count; size++) {
                struct tim_scaling_point point = tim_scaling_at(scaling, row, size);
                tim_emit_text(out, size ? ", " : keys[key]);
                tim_json_real(out, key == TOTAL      ? point.total / display.unit_size
                                   : key == SPEED_UP ? point.speed_up
                                                     : point.efficiency);
            }
        }
        tim_emit_text(out, "]}");
    }
    tim_emit_text(out, "]}\n");
    return 0;
}
