/* A worker notes which region the main thread was in. That may be a sibling of its own work, such
 * as the main thread's share of the same loop. Only a reader knows everything that the main thread
 * ran, so the choice is made here. */
#include <errno.h>

#include "base/map.h"
#include "profile/image.h"

static uint64_t label_number(const struct tim_image *image, uint32_t id)
{
    return image->labels[image->nodes[id].head->label]->note;
}

static uint64_t child_key(uint32_t parent, uint64_t label)
{
    return (uint64_t) parent << 32 | label;
}

static bool is_guessed(const struct tim_image_node *node)
{
    return node->parent && tim_tag_type(node->head->tag) == TIM_RECORD_GUESSED_NODE;
}

static bool list_main_children(const struct tim_image *image, struct tim_map *children)
{
    for (uint32_t id = 1; id < image->node_limit; id++) {
        const struct tim_image_node *node = &image->nodes[id];
        if (node->head && node->tree == 0 &&
            !(image->sets[node->head->set]->scope & (TIMEMORY_SCOPE_FLAT | TIM_SCOPE_CHARGED)) &&
            !tim_map_add(children, child_key(node->parent, label_number(image, id)), 1))
            return false;
    }
    return true;
}

/* The nearest ancestor under which the main thread ran the same label, if there is one. */
static uint32_t choose_parent(const struct tim_image *image, const struct tim_map *main_children,
                              uint32_t id)
{
    uint64_t label = label_number(image, id);
    uint32_t noted = image->nodes[id].parent;
    for (uint32_t ancestor = noted; ancestor; ancestor = image->nodes[ancestor].parent)
        if (label_number(image, ancestor) != label &&
            tim_map_get(main_children, child_key(ancestor, label)))
            return ancestor;
    return tim_map_get(main_children, child_key(0, label)) ? 0 : noted;
}

/* A worker cannot know its depth, so it may have recorded more than was asked for. A region's time
 * is in its ancestors already, but an event's amounts are not. */
static void limit_depths(struct tim_image *image)
{
    for (uint32_t id = 1; id < image->node_limit; id++) {
        struct tim_image_node *node = &image->nodes[id];
        if (!node->head)
            continue;
        const struct tim_image_set *set = image->sets[node->head->set];
        const struct tim_image_node *parent = &image->nodes[node->parent];
        bool is_orphan = node->parent && (!parent->head || parent->folded);
        if (is_orphan)
            node->parent = parent->parent;
        if (!is_orphan && node->depth < set->max_depth)
            continue;
        node->folded = node->parent && set->scope & TIM_SCOPE_CHARGED;
        if (!node->folded)
            node->head = NULL;
    }
}

int tim_image_resolve_parents(struct tim_image *image)
{
    struct tim_map main_children = { 0 };
    bool listed = false;
    int result = 0;
    for (uint32_t id = 1; id < image->node_limit && result == 0; id++) {
        struct tim_image_node *node = &image->nodes[id];
        if (node->head && node->parent && !image->nodes[node->parent].head)
            node->head = NULL;
        if (!node->head)
            continue;
        if (is_guessed(node)) {
            if (!listed && !list_main_children(image, &main_children))
                result = -ENOMEM;
            listed = true;
            node->parent = choose_parent(image, &main_children, id);
        }
        node->depth = node->parent ? image->nodes[node->parent].depth + 1 : 0;
    }
    tim_map_free(&main_children);
    limit_depths(image);
    return result;
}
