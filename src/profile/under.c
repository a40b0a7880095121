#include "profile/under.h"

#include <errno.h>

#include "profile/image.h"

/* What is left of one thread, in ticks. */
struct remains {
    bool has_nodes;
    double overhead;
    double busy;
    double in_roots;
};

/* Parents come first, so a node is inside exactly if its parent is still there. */
static bool keep_node(struct tim_image *image, struct tim_image_node *node, const char *label)
{
    const struct tim_image_node *parent = &image->nodes[node->parent];
    if (node->parent && parent->head) {
        node->depth = parent->depth + 1;
        return true;
    }
    if (node->folded || strcmp(image->labels[node->head->label]->text, label) != 0)
        node->head = NULL;
    node->parent = node->depth = 0;
    return node->head != NULL;
}

static int64_t to_ns(const struct tim_image *image, double ticks)
{
    return (int64_t) TIM_MAX(TIM_MIN(ticks * image->header.ns_per_tick, 0x1p62), 0);
}

/* `threads` is zeroed. Returns whether anything is left. */
static bool prune(struct tim_process *process, const char *label, struct remains *threads)
{
    struct tim_image *image = process->image;
    bool is_open = false, is_inherited = false;
    for (uint32_t id = 1; id < image->node_limit; id++) {
        struct tim_image_node *node = &image->nodes[id];
        if (!node->head || !keep_node(image, node, label))
            continue;
        struct remains *thread = &threads[node->tree];
        struct tim_cell cell;
        uint64_t laps = tim_read_cell(tim_image_cells(image, node->head), &cell);
        double ticks = (double) cell.sum.whole + image->running[node->running].ticks;
        thread->has_nodes = true;
        thread->overhead += image->header.ticks_per_region * (double) laps;
        if (!node->parent)
            thread->in_roots += ticks;
        if (!node->parent || image->nodes[node->parent].tree != node->tree)
            thread->busy += ticks;
        is_open |= image->running[node->running].laps > 0;
        is_inherited |= tim_tag_type(node->head->tag) == TIM_RECORD_INHERITED_NODE;
    }

    struct remains all = { 0 };
    double worst = 0;
    process->threads = 0;
    for (const struct remains *each = threads; each < threads + image->tree_limit; each++) {
        process->threads += each->has_nodes;
        all.overhead += each->overhead;
        all.busy += each->busy;
        all.in_roots = TIM_MAX(all.in_roots, each->in_roots);
        worst = TIM_MAX(worst, each->overhead);
    }
    /* A child that was forked inside the region has no lap of it, and keeps its own times. */
    if (!is_inherited) {
        process->elapsed_ns = to_ns(image, all.in_roots);
        process->busy_ns = to_ns(image, all.busy);
    }
    process->overhead_ns = to_ns(image, all.overhead);
    process->worst_thread_overhead_ns = to_ns(image, worst);
    process->finished |= !is_open;
    return process->threads > 0;
}

int tim_profile_keep_under(struct tim_profile *profile, const char *label)
{
    size_t kept = 0;
    int result = -ENOENT;
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct tim_process *process = &profile->processes.items[i];
        struct remains *threads =
            tim_arena_allocate(&profile->arena, (process->image->tree_limit + 1) * sizeof *threads);
        bool has_rows = threads && prune(process, label, threads);
        if (result != -ENOMEM && (has_rows || !threads))
            result = threads ? 0 : -ENOMEM;
        /* Others may point at an outcome. */
        if (has_rows || process->outcome)
            profile->processes.items[kept++] = *process;
        else
            tim_image_unmap(process->image);
    }
    profile->processes.count = kept;
    profile->outcomes.count = 0; /* they are of whole programs */
    return result;
}
