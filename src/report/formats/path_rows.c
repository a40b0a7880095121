#include "report/formats/path_rows.h"

static uint64_t key_of(uint32_t parent, const struct tim_label *label)
{
    return (uint64_t) parent << 32 | label->note;
}

uint32_t tim_path_row_add(struct tim_tree *tree, struct tim_labels *labels, struct tim_map *places,
                          uint32_t parent, const char *text, size_t length)
{
    struct tim_label *label = tim_labels_add(labels, text, length);
    uint32_t fresh = (uint32_t) tree->rows.count;
    if (!label || !TIM_ARRAY_RESERVE(tree->rows, fresh + 1))
        return 0;
    label->note = label->note ? label->note : fresh;
    uint32_t row = tim_map_add(places, key_of(parent, label), fresh);
    struct tim_row *rows = tree->rows.items;
    if (row == fresh)
        rows[tree->rows.count++] =
            (struct tim_row){ label, parent, .depth = parent ? rows[parent].depth + 1 : 0 };
    return row;
}

uint32_t tim_path_row_find(struct tim_labels *labels, const struct tim_map *places, uint32_t parent,
                           const char *text, size_t length)
{
    const struct tim_label *label = tim_labels_find(labels, text, length);
    return label ? tim_map_get(places, key_of(parent, label)) : 0;
}
