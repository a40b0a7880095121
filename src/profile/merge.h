/* What the steps of the merge share. Only merge*.c and summary_read.c include this; others use
 * profile/tree.h. */
#ifndef TIM_PROFILE_MERGE_H
#define TIM_PROFILE_MERGE_H

#include "base/map.h"
#include "profile/totals.h"

#define MOST_COLUMNS (3 * TIMEMORY_MAX_VALUES)

/* What the merge knows about a node of the image at hand. */
struct placement {
    uint32_t row;   /* its own, or else that of the nearest ancestor with one */
    uint32_t owner; /* the node that `row` is for */
    uint32_t next_in_tree;
    uint32_t below; /* where its children's rows go: `row`, unless it is trimmed */
    bool needed;
    bool holds_laps; /* its own, or those of a folded node */
    bool is_trimmed;
};

/* Where a column's laps are in a node, and how to read them. */
struct column_source {
    uint32_t cell; /* 0 is the node's elapsed ticks; the component's own cells count from 1 */
    uint32_t type;
    bool has_percentiles;
};

struct merge {
    struct tim_tree *tree;
    struct tim_totals *totals;
    bool with_percentiles;
    bool sums_upwards;
    uint32_t first_reached;
    struct tim_map names;  /* by group and label, when rows are grouped */
    struct tim_map groups; /* by process or rank, and thread */
    uint32_t earlier_trees;
    struct column_source sources[MOST_COLUMNS];

    uint32_t process;
    const struct tim_image *image;
    struct placement *placements;
    uint32_t *first_cells; /* by set; 0 if the set lacks the component */
    uint32_t *first_in_tree;
    uint32_t cleared_at;
    bool with_open_laps;
};

static inline uint32_t first_cell(const struct merge *merge, uint32_t id)
{
    const struct tim_node_head *head = merge->image->nodes[id].head;
    return head ? merge->first_cells[head->set] : 0;
}

static inline uint32_t cell_number(const struct merge *merge, uint32_t id, uint32_t column)
{
    uint32_t own = merge->sources[column].cell;
    return own ? first_cell(merge, id) + own - 1 : 0;
}

static inline const struct tim_node_cell *cell_of(const struct merge *merge, uint32_t id,
                                                  uint32_t column)
{
    static const struct tim_node_cell cleared;

    if (merge->image->clearings[merge->image->nodes[id].tree] < merge->cleared_at)
        return &cleared;
    return tim_image_cells(merge->image, merge->image->nodes[id].head) +
           cell_number(merge, id, column);
}

static inline uint32_t thread_of(const struct merge *merge, uint32_t id)
{
    return TIM_MIN(merge->image->nodes[id].tree, TIM_OTHER_THREADS);
}

/* Each returns false without memory. */
bool tim_merge_append_row(struct merge *merge, uint32_t parent, const struct tim_label *label);
/* 0 without memory. Unless it `joins` one of the same name, the row is new. */
uint32_t tim_merge_find_row(struct merge *merge, uint32_t parent, uint32_t thread,
                            const struct tim_label *label, bool joins);
/* Adds a thread of the image at hand to a row's list, unless it is the last there. */
bool tim_merge_list_contributor(struct merge *merge, uint32_t index, uint32_t thread);
void tim_merge_begin_thread(const struct merge *merge, struct tim_row_total *total);
/* Adds the rows of the image at hand, if it is a summary. */
bool tim_merge_add_summary(struct merge *merge);
/* Fills `placements` for the image at hand, adding the rows that are new. */
bool tim_merge_place_nodes(struct merge *merge);
/* Adds the laps of the nodes so placed to their rows. */
bool tim_merge_add_nodes(struct merge *merge);

#endif
