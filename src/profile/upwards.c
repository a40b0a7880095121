#include "profile/upwards.h"

#include <string.h>
#include <timemory/enum.h>

/* Rows further above a lap have no percentiles, or the cost would grow with the square of the
 * depth. */
#define MOST_LEVELS_WITH_POINTS 8

bool tim_upwards_is_free(const struct tim_tree *tree, const struct tim_label *label)
{
    if (strcmp(tree->component->name, "kokkos_memory") == 0)
        return strstr(label->text, "kokkos/deallocate/") == label->text ||
               strstr(label->text, "kokkos/deep_copy/") == label->text;
    return tree->component->enumerator == TIMEMORY_MALLOC_GOTCHA_idx &&
           (strcmp(label->text, "free") == 0 || strcmp(label->text, "operator delete") == 0 ||
            strcmp(label->text, "operator delete[]") == 0);
}

bool tim_tree_row_holds_frees(const struct tim_tree *tree, uint32_t row)
{
    return tim_row_total(tree->totals, row)->holds_frees;
}

uint32_t tim_upwards_parent(const struct tim_tree *tree, uint32_t row)
{
    uint32_t parent = tree->rows.items[row].parent;
    bool is_apart =
        tree->grouping == TIM_BY_THREAD &&
        tim_row_total(tree->totals, parent)->thread != tim_row_total(tree->totals, row)->thread;
    return is_apart || tim_tree_row_holds_frees(tree, row) ? 0 : parent;
}

void tim_upwards_end_thread(const struct tim_tree *tree, uint32_t first)
{
    for (uint32_t row = first; row; row = tim_row_total(tree->totals, row)->next_reached) {
        uint32_t parent = tim_upwards_parent(tree, row);
        for (uint32_t i = 0; parent && i < tree->totals->columns; i++)
            tim_row_total(tree->totals, parent)->columns[i].latest +=
                tim_row_total(tree->totals, row)->columns[i].latest;
    }
}

void tim_upwards_finish(struct tim_tree *tree)
{
    for (uint32_t row = (uint32_t) tree->rows.count - 1; row > 0; row--) {
        const struct tim_column_total *columns = tim_row_total(tree->totals, row)->columns;
        tree->rows.items[row].count = columns[0].laps;
        uint32_t parent = tim_upwards_parent(tree, row);
        tree->rows.items[parent].is_unknown |= tree->rows.items[row].is_unknown;
        for (uint32_t i = 0; parent && i < tree->totals->columns; i++) {
            struct tim_column_total *above = &tim_row_total(tree->totals, parent)->columns[i];
            tim_column_add_laps(above, &columns[i]);
            above->children += columns[i].sum;
        }
    }
}

bool tim_upwards_copy_points(const struct tim_tree *tree)
{
    struct tim_totals *totals = tree->totals;
    __typeof__(totals->points) own = totals->points;
    totals->points = (__typeof__(own)){ 0 };
    tim_map_free(&totals->point_places);
    bool copied = true;
    for (size_t i = 0; i < own.count && copied; i++) {
        struct tim_point point = own.items[i];
        uint32_t row = (uint32_t) (point.column / totals->columns);
        for (int level = 0; row && level <= MOST_LEVELS_WITH_POINTS && copied; level++) {
            uint64_t column = (uint64_t) row * totals->columns + point.column % totals->columns;
            copied = tim_points_add(totals, column, point.value, point.weight);
            row = tim_upwards_parent(tree, row);
        }
    }
    TIM_ARRAY_FREE(own);
    return copied;
}
