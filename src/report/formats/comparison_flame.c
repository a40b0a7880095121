/* The differential flame graph: the new program's shape, coloured by each region's change. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "report/formats/comparison_output.h"
#include "report/formats/path.h"
#include "report/plain_text.h"

#define WIDTH 1200
#define LEGEND_HEIGHT 28
#define LEVEL_HEIGHT 20
#define LEAST_WIDTH 0.3
#define LETTER_WIDTH 7.3
#define MOST_LETTERS 160
#define STRONGEST_CHANGE 0.5 /* of the logarithm */

struct frame {
    double selves[TIM_SIDES];
    double size; /* the new self, with all below it */
    double left;
};

/* Threads can give children more than their parent has, so a frame is as wide as its contents. */
static struct frame *lay_out(const struct tim_comparison *comparison)
{
    const struct tim_tree *tree = &comparison->joined.tree;
    const struct tim_row *rows = tree->rows.items;
    struct frame *frames = calloc(tree->rows.count, sizeof *frames);
    for (size_t row = tree->rows.count - 1; frames && row > 0; row--) {
        for (size_t side = 0; side < TIM_SIDES; side++) {
            double total = fmax(comparison->changes[row].means[side], 0);
            frames[rows[row].parent].selves[side] -= total;
            frames[row].selves[side] = fmax(frames[row].selves[side] + total, 0);
        }
        frames[rows[row].parent].size += frames[row].size += frames[row].selves[TIM_NEW];
    }
    for (size_t row = 0; frames && row < tree->rows.count; row++) {
        double left = frames[row].left;
        for (uint32_t child = rows[row].first_child; child; child = rows[child].next_sibling) {
            frames[child].left = left;
            left += frames[child].size;
        }
    }
    return frames;
}

static void write_frame(struct tim_emitter *out, const struct tim_comparison *comparison,
                        uint32_t index, double left, double width)
{
    const struct tim_row *row = &comparison->joined.tree.rows.items[index];
    const struct tim_change *change = &comparison->changes[index];
    bool is_sure = change->status == TIM_WORSE || change->status == TIM_BETTER;
    double strength = fmin(fabs(log(change->ratio)) / STRONGEST_CHANGE, 1);
    int hue = change->status == TIM_ADDED ? 45 : change->ratio < 1 ? 212 : 4;
    int top = LEGEND_HEIGHT + (int) row->depth * LEVEL_HEIGHT;

    tim_emit_text(out, "<g><title>");
    tim_emit_xml_text(out, row->label->text, row->label->length);
    for (size_t side = 0; side < TIM_SIDES; side++) {
        struct tim_readable mean =
            tim_readable_amount(&comparison->value, fmax(change->means[side], 0));
        tim_emit_format(out, "%s %s %s", side ? " to" : ":", mean.number, mean.unit);
    }
    struct tim_readable ratio = tim_readable_ratio(fmin(change->ratio, 999));
    tim_emit_format(out, ", %s %s</title>", isnan(change->ratio) ? "" : ratio.number,
                    tim_status_word(comparison, change->status));
    tim_emit_format(out,
                    "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\" "
                    "fill=\"hsl(%d,%d%%,%.0f%%)\" stroke=\"#fff\"/>",
                    left, top, width, LEVEL_HEIGHT, hue,
                    is_sure || change->status == TIM_ADDED ? 85 : 0,
                    is_sure ? 82 - 20 * strength : 86);
    size_t letters = (size_t) fmin(fmax((width - 8) / LETTER_WIDTH, 0), MOST_LETTERS);
    if (letters > 2) {
        char text[MOST_LETTERS * TIM_PLAIN_CHARACTER_SIZE];
        char *end = tim_plain_copy(text, row->label->text, row->label->length, letters);
        tim_emit_format(out, "<text x=\"%.1f\" y=\"%d\">", left + 4, top + 14);
        tim_emit_xml_text(out, text, (size_t) (end - text));
        if (is_sure && !isnan(change->ratio) && row->label->length + 9 <= letters)
            tim_emit_format(out, " %s", ratio.number);
        tim_emit_text(out, "</text>");
    }
    tim_emit_text(out, "</g>\n");
}

int tim_svg_comparison(struct tim_emitter *out, const struct tim_comparison *comparison)
{
    const struct tim_tree *tree = &comparison->joined.tree;
    struct frame *frames = lay_out(comparison);
    if (!frames)
        return -ENOMEM;
    double scale = frames[0].size > 0 ? WIDTH / frames[0].size : 0;
    uint32_t levels = 0;
    for (size_t row = 1; row < tree->rows.count; row++)
        if (frames[row].size * scale >= LEAST_WIDTH)
            levels = TIM_MAX(levels, tree->rows.items[row].depth + 1);
    tim_emit_format(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" "
        "font-size=\"12\" role=\"img\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<text x=\"4\" y=\"18\">Widths are the new program's. Red is %s, blue %s, yellow added, "
        "and grey "
        "no significant change.</text>\n",
        WIDTH, LEGEND_HEIGHT + levels * LEVEL_HEIGHT + 4, tim_status_word(comparison, TIM_WORSE),
        tim_status_word(comparison, TIM_BETTER));
    for (uint32_t row = 0; (row = tim_tree_next(tree, row));)
        if (frames[row].size * scale >= LEAST_WIDTH)
            write_frame(out, comparison, row, frames[row].left * scale, frames[row].size * scale);
    tim_emit_text(out, "</svg>\n");
    free(frames);
    return 0;
}

int tim_folded_comparison(struct tim_emitter *out, const struct tim_comparison *comparison)
{
    struct frame *frames = lay_out(comparison);
    if (!frames)
        return -ENOMEM;
    struct tim_path path = { 0 };
    for (uint32_t row = 0; (row = tim_path_next(&path, &comparison->joined.tree, row, out));) {
        tim_folded_path(out, &path);
        for (size_t side = 0; side < TIM_SIDES; side++) {
            tim_emit_char(out, ' ');
            out->at =
                tim_format_fixed(tim_emit_room(out, TIM_NUMBER_SIZE), frames[row].selves[side],
                                 comparison->value.type == TIMEMORY_TYPE_REAL ? 9 : 0);
        }
        tim_emit_char(out, '\n');
    }
    free(frames);
    return 0;
}
