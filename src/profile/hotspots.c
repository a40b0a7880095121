#include "profile/hotspots.h"

#include <errno.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/merge_rule.h"
#include "profile/interval_history.h"

#define SAMPLED_PREFIX "sampled_"

struct search {
    struct tim_hotspots *hotspots;
    const struct timemory_component *component;
    const struct tim_timeline *timeline;
    bool by_line;
    struct tim_map functions; /* by name and file */
    struct tim_map spots;     /* by that and line */
};

bool tim_component_is_sampled(const struct timemory_component *component)
{
    return component->flags & TIM_SUMS_UPWARDS && component->value_count > 0 &&
           tim_rule_cells(component->values[0].rule) == 1 &&
           strncmp(component->name, SAMPLED_PREFIX, strlen(SAMPLED_PREFIX)) == 0;
}

/* In the span that was selected; NAN if that is unknown. */
static double amount_in_cell(const struct search *search, const struct tim_process *process,
                             const struct tim_node_head *head,
                             const struct tim_image_member *member)
{
    uint32_t type = tim_type_of(&search->component->values[0]);
    struct tim_cell cell;
    uint64_t sequence = tim_read_cell_and_sequence(
        tim_image_cells(process->image, head) + member->first_cell, &cell);
    if (sequence / 2 == 0)
        return 0;
    if (!search->timeline->is_narrowed)
        return tim_number_to_real(type, (union timemory_number){ (int64_t) cell.sum.whole });
    struct tim_cell_history history =
        tim_history_of(process, head->id, member->first_cell, &cell, sequence, member->cleared_at);
    history.type = type;
    struct tim_column_total laps;
    return tim_history_laps(&history, search->timeline, 0, search->timeline->count, &laps)
               ? laps.sum
               : NAN;
}

static double amount_of(const struct search *search, const struct tim_process *process,
                        const struct tim_image_node *node)
{
    const struct tim_image *image = process->image;
    const struct tim_image_set *set = image->sets[node->head->set];
    for (const struct tim_image_member *member = set->members; member < set->members + set->count;
         member++) {
        if (member->component == search->component &&
            image->clearings[node->tree] >= member->cleared_at)
            return amount_in_cell(search, process, node->head, member);
    }
    return 0;
}

static struct tim_source_frame place_of(const struct search *search, const struct tim_image *image,
                                        const struct tim_image_node *node)
{
    uint32_t id = node->folded ? node->parent : node->head->id;
    const struct tim_address *address = tim_image_address(image, id);
    if (!address)
        return (struct tim_source_frame){ .function = image->labels[image->nodes[id].head->label] };
    const struct tim_source_frame *innermost = &address->frames[address->frame_count - 1];
    return search->by_line ? *innermost
                           : (struct tim_source_frame){ .function = innermost->function };
}

static uint64_t number_of(struct tim_map *map, uint64_t high, uint64_t low)
{
    return tim_map_add(map, high << 32 | low, (uint32_t) map->count + 1);
}

static bool add(struct search *search, struct tim_source_frame place, double amount)
{
    struct tim_hotspots *hotspots = search->hotspots;
    uint64_t function =
        number_of(&search->functions, place.function->note, place.file ? place.file->note : 0);
    uint64_t spot = function ? number_of(&search->spots, function, place.line) : 0;
    if (!spot || !TIM_ARRAY_RESERVE(hotspots->spots, spot) || !hotspots->spots.items)
        return false;
    if (spot > hotspots->spots.count)
        hotspots->spots.items[hotspots->spots.count++] = (struct tim_hotspot){ place, 0 };
    hotspots->spots.items[spot - 1].self += amount;
    hotspots->total += amount;
    return true;
}

static int compare_spots(const void *first, const void *second)
{
    const struct tim_hotspot *a = first, *b = second;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    int order = strcmp(a->place.function->text, b->place.function->text);
    return order ? order : (a->place.line > b->place.line) - (a->place.line < b->place.line);
}

int tim_hotspots_find(struct tim_hotspots *hotspots, const struct tim_profile *profile,
                      const struct timemory_component *component, bool by_line)
{
    *hotspots = (struct tim_hotspots){ 0 };
    struct search search = { .hotspots = hotspots,
                             .component = component,
                             .timeline = &profile->timeline,
                             .by_line = by_line };
    bool has_memory = true;
    bool is_known = true;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_image *image = profile->processes.items[i].image;
        for (uint32_t id = 1; id < image->node_limit && has_memory; id++) {
            const struct tim_image_node *node = &image->nodes[id];
            if (!node->head)
                continue;
            double amount = amount_of(&search, &profile->processes.items[i], node);
            is_known &= !isnan(amount);
            if (amount > 0)
                has_memory = add(&search, place_of(&search, image, node), amount);
        }
    }
    if (!is_known)
        hotspots->spots.count = 0;
    tim_map_free(&search.functions);
    tim_map_free(&search.spots);
    if (hotspots->spots.items)
        qsort(hotspots->spots.items, hotspots->spots.count, sizeof(struct tim_hotspot),
              compare_spots);
    return has_memory ? 0 : -ENOMEM;
}
