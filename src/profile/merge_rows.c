/* The merge's first step: which row each node belongs to. */
#include "profile/addresses.h"
#include "profile/merge.h"

/* A node without laps gets a row only to hold descendants that have some. */
static void mark_needed(struct merge *merge)
{
    for (uint32_t id = merge->image->node_limit; id-- > 1;) {
        const struct tim_image_node *node = &merge->image->nodes[id];
        struct placement *placement = &merge->placements[id];
        if (first_cell(merge, id) && (node->running || tim_read_laps(cell_of(merge, id, 0)) > 0))
            placement->needed = merge->placements[node->folded ? node->parent : id].holds_laps =
                true;
        if (placement->needed)
            merge->placements[node->parent].needed = true;
    }
}

static uint32_t number_of(struct tim_map *map, uint32_t high, uint32_t low)
{
    return tim_map_add(map, (uint64_t) high << 32 | low, (uint32_t) map->count + 1);
}

/* A number for what tells siblings apart; 0 without memory. */
static uint32_t name_of(struct merge *merge, uint32_t thread, const struct tim_label *label)
{
    enum tim_grouping grouping = merge->tree->grouping;
    if (grouping == TIM_MERGE_ALL)
        return (uint32_t) label->note;
    int32_t rank = TIM_MAX(merge->tree->profile->processes.items[merge->process].rank, 0);
    uint32_t group =
        number_of(&merge->groups, grouping == TIM_BY_RANK ? (uint32_t) rank : merge->process,
                  grouping == TIM_BY_THREAD ? thread : 0);
    return group ? number_of(&merge->names, group, (uint32_t) label->note) : 0;
}

bool tim_merge_append_row(struct merge *merge, uint32_t parent, const struct tim_label *label)
{
    struct tim_tree *tree = merge->tree;
    if (!TIM_ARRAY_RESERVE(merge->totals->rows, (tree->rows.count + 1) * merge->totals->row_size))
        return false;
    struct tim_row *row = TIM_ARRAY_APPEND(tree->rows);
    if (row)
        *row = (struct tim_row){ .label = label,
                                 .parent = parent,
                                 .depth = parent ? tree->rows.items[parent].depth + 1 : 0 };
    return row != NULL;
}

uint32_t tim_merge_find_row(struct merge *merge, uint32_t parent, uint32_t thread,
                            const struct tim_label *label, bool joins)
{
    uint32_t fresh = (uint32_t) merge->tree->rows.count;
    uint32_t row = fresh;
    if (joins) {
        uint32_t name = name_of(merge, thread, label);
        row = name ? tim_map_add(&merge->totals->row_places, (uint64_t) parent << 32 | name, fresh)
                   : 0;
    }
    if (!row || (row == fresh && !tim_merge_append_row(merge, parent, label)))
        return 0;
    tim_row_total(merge->totals, row)->thread = thread;
    return row;
}

static uint32_t find_row(struct merge *merge, uint32_t parent, uint32_t id,
                         const struct tim_label *label)
{
    const struct tim_image_set *set = merge->image->sets[merge->image->nodes[id].head->set];
    bool has_row_per_lap = set->scope & TIMEMORY_SCOPE_TIMELINE ||
                           merge->tree->component->flags & TIMEMORY_ROW_PER_LAP;
    return tim_merge_find_row(merge, parent, thread_of(merge, id), label,
                              !has_row_per_lap || merge->tree->profile->joins_laps);
}

/* An address has a row for its function, and one for each that is inlined there. Returns the
 * innermost, or 0 without memory. */
static uint32_t find_function_rows(struct merge *merge, uint32_t row, uint32_t id,
                                   const struct tim_address *address)
{
    bool continues = address->flags & TIM_ADDRESS_CONTINUES &&
                     tim_image_address(merge->image, merge->image->nodes[id].parent) &&
                     merge->tree->rows.items[row].label == address->frames[0].function;
    for (uint32_t i = continues; i < address->frame_count; i++)
        if (!(row = find_row(merge, row, id, address->frames[i].function)))
            break;
    return row;
}

static bool is_start_of_stack(const struct merge *merge, uint32_t parent)
{
    return merge->placements[parent].is_trimmed || !tim_image_address(merge->image, parent);
}

/* In order of id, so that parents come first and siblings are in order of first entry. */
bool tim_merge_place_nodes(struct merge *merge)
{
    mark_needed(merge);
    for (uint32_t id = 1; id < merge->image->node_limit; id++) {
        struct placement *placement = &merge->placements[id];
        if (!placement->needed)
            continue;
        const struct tim_image_node *node = &merge->image->nodes[id];
        const struct placement *parent = &merge->placements[node->parent];
        placement->row = placement->below = node->folded ? parent->row : parent->below;
        placement->owner = parent->owner;
        if (!merge->sums_upwards && (!first_cell(merge, id) || node->folded))
            continue;
        const struct tim_address *address =
            merge->sums_upwards && !node->folded ? tim_image_address(merge->image, id) : NULL;
        placement->is_trimmed = address && address->flags & TIM_ADDRESS_STARTS_UP &&
                                is_start_of_stack(merge, node->parent);
        if (placement->is_trimmed && !placement->holds_laps)
            continue;
        uint32_t above = merge->tree->component->flags & TIMEMORY_ALWAYS_FLAT ? 0 : placement->row;
        if (address)
            placement->row = find_function_rows(merge, above, id, address);
        else if (!node->folded)
            placement->row = find_row(merge, above, id, merge->image->labels[node->head->label]);
        if (!placement->is_trimmed)
            placement->below = placement->row;
        placement->owner = id;
        placement->next_in_tree = merge->first_in_tree[node->tree];
        merge->first_in_tree[node->tree] = id;
        if (!placement->row)
            return false;
        merge->tree->rows.items[placement->row].is_region |= !address && !node->folded;
    }
    return true;
}
