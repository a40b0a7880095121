#include "cuda/cupti/counters/tally.h"

#include <search.h>
#include <stdlib.h>

struct row {
    struct timemory_late_lap lap;
    union timemory_number sums[]; /* and then the kernel's name */
};

static int compare_texts(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) : (first != NULL) - (second != NULL);
}

static int compare(const void *first, const void *second)
{
    const struct timemory_late_lap *a = first, *b = second;
    int order = compare_texts(a->label, b->label);
    return order ? order : compare_texts(a->detail, b->detail);
}

static bool add_to_row(struct tim_tally *tally, const char *kernel, const char *line,
                       const union timemory_number *values)
{
    size_t count = tally->component->value_count;
    struct timemory_late_lap lap = { tally->origin, tally->component, kernel, .detail = line };
    struct row **found = tfind(&lap, &tally->rows, compare);
    if (!found) {
        size_t length = kernel ? strlen(kernel) + 1 : 0;
        struct row *row = calloc(1, sizeof *row + count * sizeof *row->sums + length);
        if (!row)
            return false;
        row->lap = lap;
        row->lap.label = kernel ? memcpy(row->sums + count, kernel, length) : NULL;
        row->lap.values = row->sums;
        if (!(found = tsearch(row, &tally->rows, compare))) {
            free(row);
            return false;
        }
    }
    for (size_t i = 0; i < count; i++)
        (*found)->sums[i].integer += values[i].integer;
    return true;
}

bool tim_tally_add(struct tim_tally *tally, const char *kernel, const char *line,
                   const union timemory_number *values)
{
    if ((tally->component->flags & TIMEMORY_CHARGED_LATE) == TIMEMORY_CHARGED_LATE)
        return add_to_row(tally, kernel, line, values);
    /* No reader adds these upwards. */
    return add_to_row(tally, NULL, NULL, values) && add_to_row(tally, kernel, NULL, values) &&
           (!line || add_to_row(tally, kernel, line, values));
}

static void charge(const void *node, VISIT visit, int depth)
{
    (void) depth;
    if (visit == postorder || visit == leaf)
        tim_recorder()->add_late_laps(&(*(struct row *const *) node)->lap, 1);
}

void tim_tally_charge(struct tim_tally *tally)
{
    twalk(tally->rows, charge);
    tdestroy(tally->rows, free);
    tally->rows = NULL;
}
