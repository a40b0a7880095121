#include "profile/switched_off.h"

#include <errno.h>
#include <stdlib.h>

static int compare_times(const void *first, const void *second)
{
    const struct tim_switched_off *a = first, *b = second;
    if (a->after_ns != b->after_ns)
        return a->after_ns < b->after_ns ? -1 : 1;
    return strcmp(a->function->text, b->function->text);
}

static bool add(tim_switched_off_list *list, struct tim_map *places,
                const struct tim_switched_off *one, uint32_t process)
{
    uint32_t place = tim_map_add(places, one->function->note, (uint32_t) list->count + 1);
    if (!place || !TIM_ARRAY_RESERVE(*list, place) || !list->items)
        return false;
    if (place > list->count)
        list->items[list->count++] =
            (struct tim_switched_off){ one->function, .after_ns = INT64_MAX };
    struct tim_switched_off *total = &list->items[place - 1];
    total->processes +=
        total->processes == 0 || total->last_process != process ? one->processes : 0;
    total->last_process = process;
    if (one->after_ns < total->after_ns) {
        total->after_ns = one->after_ns;
        total->reason = one->reason;
    }
    return true;
}

int tim_switched_off_gather(const struct tim_profile *profile, tim_switched_off_list *list)
{
    struct tim_map places = { 0 };
    bool has_memory = true;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        for (const struct tim_switched_off *one = profile->processes.items[i].switched_off;
             one && has_memory; one = one->next)
            has_memory = add(list, &places, one, i);
    tim_map_free(&places);
    if (list->items)
        qsort(list->items, list->count, sizeof *list->items, compare_times);
    return has_memory ? 0 : -ENOMEM;
}

/* A row lacks the calls of every process that it stands for, also of one that has no lap in it. */
static uint64_t key_of(const struct tim_tree *tree, uint32_t process,
                       const struct tim_label *function)
{
    uint32_t rank = (uint32_t) TIM_MAX(tree->profile->processes.items[process].rank, 0);
    uint64_t group = tree->grouping == TIM_MERGE_ALL ? 0
                     : tree->grouping == TIM_BY_RANK ? rank
                                                     : process;
    return group << 32 | (uint32_t) function->note;
}

bool tim_switched_off_mark_rows(struct tim_tree *tree)
{
    struct tim_map functions = { 0 };
    bool has_memory = true;
    for (uint32_t i = 0; i < tree->profile->processes.count; i++)
        for (const struct tim_switched_off *one = tree->profile->processes.items[i].switched_off;
             one && has_memory; one = one->next)
            has_memory = tim_map_add(&functions, key_of(tree, i, one->function), 1) != 0;
    /* Parents come first. */
    for (size_t i = 1; functions.count > 0 && i < tree->rows.count; i++) {
        struct tim_row *row = &tree->rows.items[i];
        uint32_t process = tree->contributors.items[row->contributors].process;
        row->is_switched_off =
            row->is_region && tim_map_get(&functions, key_of(tree, process, row->label));
        row->is_partial = row->is_switched_off || tree->rows.items[row->parent].is_partial;
    }
    tim_map_free(&functions);
    return has_memory;
}
