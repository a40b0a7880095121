#include "report/formats/owners.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/ranks.h"

struct sibling {
    uint64_t region; /* first its label's address, then the place where its region first comes */
    uint64_t owner;
    uint32_t place;
    uint32_t row;
};

struct tim_owner tim_row_owner(const struct tim_tree *tree, uint32_t row)
{
    const struct tim_contributor *first =
        &tree->contributors.items[tree->rows.items[row].contributors];
    const struct tim_process *process = &tree->profile->processes.items[first->process];
    switch (tree->grouping) {
    case TIM_BY_RANK:
        return (struct tim_owner){ .rank = TIM_MAX(process->rank, 0) };
    case TIM_BY_PROCESS:
        return (struct tim_owner){ .process = first->process, .pid = process->pid };
    case TIM_BY_THREAD:
        return (struct tim_owner){ 0, first->process, process->pid, first->thread };
    default:
        return (struct tim_owner){ 0 };
    }
}

bool tim_rows_have_ranks(const struct tim_profile *profile, enum tim_grouping grouping)
{
    return grouping == TIM_BY_RANK ||
           (grouping != TIM_MERGE_ALL && tim_profile_rank_count(profile) > 1);
}

uint32_t tim_row_rank(const struct tim_tree *tree, uint32_t row)
{
    uint32_t process = tree->contributors.items[tree->rows.items[row].contributors].process;
    return (uint32_t) TIM_MAX(tree->profile->processes.items[process].rank, 0);
}

const char *tim_owner_name(const struct tim_tree *tree, uint32_t row,
                           char name[TIM_OWNER_NAME_SIZE])
{
    struct tim_owner owner = tim_row_owner(tree, row);
    *name = '\0';
    if (tree->grouping == TIM_BY_RANK)
        snprintf(name, TIM_OWNER_NAME_SIZE, "rank-%d", (int) owner.rank);
    else if (tree->grouping != TIM_MERGE_ALL)
        snprintf(name, TIM_OWNER_NAME_SIZE,
                 tree->grouping == TIM_BY_THREAD ? "pid-%d-thread-%u" : "pid-%d", (int) owner.pid,
                 owner.thread);
    return name;
}

static int compare_siblings(const void *first, const void *second)
{
    const struct sibling *a = first, *b = second;
    if (a->region != b->region)
        return a->region < b->region ? -1 : 1;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return a->place < b->place ? -1 : a->place > b->place;
}

/* In timeline mode an owner has a row for each lap. Those keep their places. */
static void find_regions(struct sibling *siblings, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t earliest = UINT32_MAX;
        for (end = first; end < count && siblings[end].region == siblings[first].region; end++)
            earliest = TIM_MIN(earliest, siblings[end].place);
        bool timeline = false;
        for (size_t i = first + 1; i < end; i++)
            timeline |= siblings[i].owner == siblings[i - 1].owner;
        for (size_t i = first; i < end; i++)
            siblings[i].region = timeline ? siblings[i].place : earliest;
    }
}

static void gather_children(struct tim_tree *tree, uint32_t parent, struct sibling *siblings)
{
    struct tim_row *rows = tree->rows.items;
    uint32_t count = 0;
    for (uint32_t row = rows[parent].first_child; row; row = rows[row].next_sibling, count++) {
        struct tim_owner owner = tim_row_owner(tree, row);
        uint64_t order = ((uint64_t) owner.rank + owner.process) << 32 | owner.thread;
        siblings[count] = (struct sibling){ (uintptr_t) rows[row].label, order, count, row };
    }
    qsort(siblings, count, sizeof *siblings, compare_siblings);
    find_regions(siblings, count);
    qsort(siblings, count, sizeof *siblings, compare_siblings);

    uint32_t *link = &rows[parent].first_child;
    for (uint32_t i = 0; i < count; i++) {
        *link = siblings[i].row;
        link = &rows[*link].next_sibling;
    }
    *link = 0;
}

int tim_gather_owners(struct tim_tree *tree)
{
    if (tree->grouping == TIM_MERGE_ALL)
        return 0;
    struct sibling *siblings = calloc(tree->rows.count, sizeof *siblings);
    if (!siblings)
        return -ENOMEM;
    uint32_t row = 0;
    do
        gather_children(tree, row, siblings);
    while ((row = tim_tree_next(tree, row)));
    free(siblings);
    return 0;
}
