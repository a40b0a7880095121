#include "profile/ranks.h"

#include <errno.h>
#include <stdlib.h>

#include "base/map.h"
#include "profile/image.h"
#include "profile/scan.h"

uint64_t tim_process_laps(const struct tim_process *process)
{
    const struct tim_image *image = process->image;
    uint64_t laps = 0;
    for (uint32_t id = 1; id < image->node_limit; id++) {
        const struct tim_image_node *node = &image->nodes[id];
        const struct tim_image_set *set = node->head ? image->sets[node->head->set] : NULL;
        for (uint32_t i = 0; set && i < set->count; i++) {
            const struct tim_image_member *member = &set->members[i];
            if (member->component->value_count &&
                image->clearings[node->tree] >= member->cleared_at)
                laps += tim_read_laps(tim_image_cells(image, node->head) +
                                      (member->component->values[0].rule == TIMEMORY_RULE_ELAPSED
                                           ? 0
                                           : member->first_cell));
        }
    }
    return laps;
}

static uint64_t launch_of(const struct tim_process *process)
{
    return tim_hash_pair(tim_hash_text(process->run, strlen(process->run)),
                         process->image->header.launch);
}

static uint64_t identity_of(const struct tim_process *process)
{
    return process->is_summary ? launch_of(process)
                               : tim_hash_pair(tim_hash_pair((uint64_t) process->started_ns,
                                                             (uint32_t) process->pid),
                                               tim_hash_text(process->host, strlen(process->host)));
}

static void drop(struct tim_process *process)
{
    tim_image_unmap(process->image);
    process->image = NULL;
}

/* A rank removes its own file as it ends, unless it has recorded more since the merge. */
static void settle_own_file(struct tim_process *processes, struct tim_process *own,
                            const struct tim_map *merged)
{
    uint32_t flags = own->image->header.flags;
    uint32_t twin = tim_map_get(merged, identity_of(own));
    if (twin && processes[twin - 1].image)
        drop(tim_process_laps(own) > tim_process_laps(&processes[twin - 1]) ? &processes[twin - 1]
                                                                            : own);
    else if (!tim_map_get(merged, launch_of(own)))
        return;
    else if (flags & TIM_FILE_SEQUEL && tim_process_laps(own) > 0)
        own->stands_for = own->threads = 0;
    else
        drop(own);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct tim_process *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->is_summary != b->is_summary)
        return a->is_summary ? -1 : 1;
    return a->started_ns != b->started_ns
               ? (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns)
               : (a->pid > b->pid) - (a->pid < b->pid);
}

int tim_profile_settle_ranks(struct tim_profile *profile)
{
    struct tim_process *processes = profile->processes.items;
    struct tim_map merged = { 0 };
    bool has_ranks = false;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        has_ranks |= processes[i].rank >= 0;
        if (processes[i].image->is_embedded &&
            !tim_map_add(&merged, identity_of(&processes[i]), i + 1)) {
            tim_map_free(&merged);
            return -ENOMEM;
        }
    }
    for (size_t i = 0; merged.count && i < profile->processes.count; i++)
        if (processes[i].image && !processes[i].image->is_embedded &&
            processes[i].image->header.flags & TIM_FILE_OFFERED)
            settle_own_file(processes, &processes[i], &merged);
    tim_map_free(&merged);

    size_t kept = 0;
    for (size_t i = 0; i < profile->processes.count; i++)
        if (processes[i].image)
            processes[kept++] = processes[i];
    profile->processes.count = kept;
    if (has_ranks)
        qsort(processes, kept, sizeof *processes, compare_ranks);
    return 0;
}

uint32_t tim_profile_rank_count(const struct tim_profile *profile)
{
    uint32_t count = 1;
    bool has_several = false;
    int32_t seen = -1;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        if (process->rank < 0)
            continue;
        has_several |= process->image->is_embedded || (seen >= 0 && process->rank != seen);
        seen = process->rank;
        count = TIM_MAX(count, TIM_MAX(process->image->header.ranks, (uint32_t) seen + 1));
    }
    return has_several ? count : 1;
}

size_t tim_profile_process_count(const struct tim_profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->processes.count; i++)
        count += profile->processes.items[i].stands_for;
    return count;
}

bool tim_profile_has_summary(const struct tim_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].is_summary)
            return true;
    return false;
}

struct tim_profile tim_profile_part(const struct tim_profile *profile, size_t first, int64_t end)
{
    struct tim_profile part = *profile;
    part.progress = NULL;
    part.processes.items += first;
    part.processes.count = 0;
    while (first + part.processes.count < profile->processes.count &&
           part.processes.items[part.processes.count].rank < end &&
           !part.processes.items[part.processes.count].is_summary)
        part.processes.count++;
    return part;
}
