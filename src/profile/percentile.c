/* Histograms from different processes have different ticks, so their buckets do not line up. Each
 * bucket becomes a weighted point on a grid fine enough to add little error. */
#include <math.h>
#include <stdlib.h>

#include "profile/scan.h"
#include "profile/totals.h"

#define GRID_SHIFT 43 /* keeps nine bits of mantissa: 0.1 %, and whole numbers up to 1,024 */
/* 0.4 %. Many processes would fill the fine grid, which then outgrows the caches. */
#define COARSE_GRID_SHIFT 45
/* A running process may have put its newest laps where we had not looked. */
#define LEAST_SHARE_OF_LAPS 0.999
#define FEW_POINTS 16

static int compare_values(const void *first, const void *second)
{
    const struct tim_point *a = first;
    const struct tim_point *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

static void sort_column(struct tim_point *points, size_t count)
{
    if (count > FEW_POINTS) {
        qsort(points, count, sizeof *points, compare_values);
        return;
    }
    for (size_t i = 1, at; i < count; i++) {
        struct tim_point point = points[i];
        for (at = i; at > 0 && points[at - 1].value > point.value; at--)
            points[at] = points[at - 1];
        points[at] = point;
    }
}

/* A counting sort by column, and then each column by value. */
bool tim_points_sort(struct tim_totals *totals, size_t rows)
{
    tim_map_free(&totals->point_places);
    size_t count = totals->points.count, columns = rows * totals->columns;
    __typeof__(totals->points) sorted = { .count = count };
    if (count == 0)
        return true;
    if (!TIM_ARRAY_RESERVE(totals->point_starts, columns + 1) || !TIM_ARRAY_RESERVE(sorted, count))
        return false;
    const struct tim_point *points = totals->points.items;
    uint32_t *starts = memset(totals->point_starts.items, 0, (columns + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[points[i].column]++;
    for (size_t column = 0; column < columns; column++)
        starts[column + 1] += starts[column];
    for (size_t i = count; i-- > 0;)
        sorted.items[--starts[points[i].column]] = points[i];
    for (size_t column = 0; column < columns; column++)
        sort_column(sorted.items + starts[column], starts[column + 1] - starts[column]);
    TIM_ARRAY_FREE(totals->points);
    totals->points = sorted;
    return true;
}

/* Joining equal points keeps memory independent of the number of processes. */
bool tim_points_add(struct tim_totals *totals, uint64_t column, double value, uint64_t weight)
{
    if (!isfinite(value))
        return true;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int shift = totals->has_many_processes ? COARSE_GRID_SHIFT : GRID_SHIFT;
    uint64_t step = (bits + (UINT64_C(1) << (shift - 1))) >> shift;
    size_t count = totals->points.count;
    if (count >= UINT32_MAX || !TIM_ARRAY_RESERVE(totals->points, count + 1))
        return false;
    uint32_t place = (uint32_t) count + 1;
    if (!totals->keeps_equal_points)
        place = tim_map_add(&totals->point_places, column << (64 - GRID_SHIFT) | step, place);
    if (place > count) {
        bits = step << shift;
        memcpy(&value, &bits, sizeof value);
        totals->points.items[totals->points.count++] = (struct tim_point){ column, value, 0 };
    }
    if (place)
        totals->points.items[place - 1].weight += weight;
    return place != 0;
}

double tim_bucket_middle(int64_t key, bool whole)
{
    uint32_t size = (uint32_t) (key < 0 ? -key : key);
    double low = tim_key_floor(size);
    double high = tim_key_floor(size + 1);
    /* A bucket that is at most one wide holds one whole number, at its lower edge. */
    double middle = size == 0 ? 0 : !whole ? (low + high) / 2 : TIM_MAX(low, (low + high - 1) / 2);
    return key < 0 ? -middle : middle;
}

bool tim_points_add_spread(struct tim_totals *totals, uint64_t column,
                           const struct tim_image_spread *spread, bool whole, double scale)
{
    struct tim_spread_record head;
    tim_read_words(&head, spread->record, sizeof head);
    bool listed = tim_tag_type(head.tag) == TIM_RECORD_LAPS;
    int64_t count = (int64_t) ((spread->size - sizeof head) / sizeof head.items[0]);
    count = listed ? TIM_MIN(count, head.extent) : count;
    bool added = true;
    for (int64_t i = 0; i < count && added; i++) {
        union tim_amount item;
        tim_read_words(&item, &spread->record->items[i], sizeof item);
        int64_t key = head.extent + i;
        if (listed)
            added = tim_points_add(totals, column, item.real * scale, 1);
        else if (item.whole && key >= -TIM_LARGEST_KEY && key <= TIM_LARGEST_KEY)
            added =
                tim_points_add(totals, column, tim_bucket_middle(key, whole) * scale, item.whole);
    }
    return added;
}

const struct tim_point *tim_points_of(const struct tim_totals *totals, uint32_t row, uint32_t value,
                                      size_t *count)
{
    uint64_t column = (uint64_t) row * totals->columns + totals->first_column[value];
    const uint32_t *starts = totals->point_starts.items;
    *count = starts ? starts[column + 1] - starts[column] : 0;
    return *count ? &totals->points.items[starts[column]] : NULL;
}

struct distribution {
    const struct tim_column_total *total;
    const struct tim_point *points;
    size_t count;
    double weight;
};

static bool find_distribution(const struct tim_tree *tree, uint32_t row, uint32_t value,
                              struct distribution *laps)
{
    laps->total = &tim_row_total(tree->totals, row)->columns[tree->totals->first_column[value]];
    laps->points = tim_points_of(tree->totals, row, value, &laps->count);
    laps->weight = 0;
    for (size_t i = 0; i < laps->count; i++)
        laps->weight += (double) laps->points[i].weight;
    return laps->count > 0 && laps->total->laps > 0 &&
           laps->weight >= (double) laps->total->laps * LEAST_SHARE_OF_LAPS;
}

static double value_at(const struct distribution *laps, size_t point)
{
    return TIM_MIN(TIM_MAX(laps->points[point].value, laps->total->min), laps->total->max);
}

double tim_tree_percentile(const struct tim_tree *tree, uint32_t row, uint32_t value,
                           double fraction)
{
    struct distribution laps;
    if (!find_distribution(tree, row, value, &laps))
        return NAN;
    double rank = fraction * laps.weight * (1 - 1e-12); /* 0.9 * 10 must not round up past 9 */
    if (rank <= 1)
        return laps.total->min;
    if (rank > laps.weight - 1)
        return laps.total->max;
    size_t point = 0;
    for (double below = 0;
         point + 1 < laps.count && (below += (double) laps.points[point].weight) < rank;)
        point++;
    return value_at(&laps, point);
}

bool tim_tree_histogram(const struct tim_tree *tree, uint32_t row, uint32_t value,
                        double (*scale)(double), uint64_t *bins, size_t bin_count)
{
    struct distribution laps;
    if (!find_distribution(tree, row, value, &laps))
        return false;
    memset(bins, 0, bin_count * sizeof *bins);
    double low = scale ? scale(laps.total->min) : laps.total->min;
    double high = scale ? scale(laps.total->max) : laps.total->max;
    for (size_t i = 0; i < laps.count; i++) {
        double lap = scale ? scale(value_at(&laps, i)) : value_at(&laps, i);
        double bin = high > low ? (lap - low) / (high - low) * (double) bin_count : 0;
        bins[bin > 0 ? (size_t) TIM_MIN(bin, (double) (bin_count - 1)) : 0] +=
            laps.points[i].weight;
    }
    return true;
}
