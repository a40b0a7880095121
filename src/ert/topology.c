#include "ert/topology.h"

#include <stdlib.h>

#include "ert/system_file.h"

#define PROCESSOR "%s/sys/devices/system/cpu/cpu%d/"
#define MOST_CACHE_FOLDERS 8
#define MIB (UINT64_C(1) << 20)
/* A virtual machine may have more cache than it is told of. */
#define LEAST_MEMORY_SET (256 * MIB)
#define AMPLE_MEMORY_SET (1024 * MIB)

static int first_of_list(const char *list, int otherwise)
{
    return *list ? (int) strtol(list, NULL, 10) : otherwise;
}

static void read_caches(const char *root, struct tim_ert_processor *processor)
{
    struct tim_system_file file;
    int number = processor->number;
    for (int index = 0; index < MOST_CACHE_FOLDERS; index++) {
#define READ(name) tim_read_system_file(&file, PROCESSOR "cache/index%d/" name, root, number, index)
        long level = strtol(READ("level"), NULL, 10);
        if (level < 1)
            return;
        if (level > TIM_ERT_CACHES || *READ("type") == 'I')
            continue;
        char *unit;
        uint64_t size = strtoull(READ("size"), &unit, 10);
        processor->caches[level - 1].bytes = size << (*unit == 'M' ? 20 : *unit == 'K' ? 10 : 0);
        processor->caches[level - 1].first = first_of_list(READ("shared_cpu_list"), number);
#undef READ
    }
}

static int last_cache(const struct tim_ert_processor *processor)
{
    for (int level = TIM_ERT_CACHES; level--;) {
        if (processor->caches[level].bytes)
            return processor->caches[level].first;
    }
    return -1;
}

static int compare_processors(const void *first, const void *second)
{
    const struct tim_ert_processor *a = first, *b = second;
    return a->sibling != b->sibling ? (int) a->sibling - (int) b->sibling
           : a->turn != b->turn     ? (int) a->turn - (int) b->turn
                                    : a->number - b->number;
}

unsigned tim_ert_order_processors(const char *root, struct tim_ert_processor *processors,
                                  unsigned count)
{
    struct tim_system_file file;
    unsigned cores = 0;
    for (struct tim_ert_processor *at = processors; at < processors + count; at++) {
        *at = (struct tim_ert_processor){ .number = at->number };
        at->core =
            first_of_list(tim_read_system_file(&file, PROCESSOR "topology/thread_siblings_list",
                                               root, at->number),
                          at->number);
        read_caches(root, at);
        for (const struct tim_ert_processor *earlier = processors; earlier < at; earlier++)
            at->sibling += earlier->core == at->core;
        for (const struct tim_ert_processor *earlier = processors; earlier < at; earlier++)
            at->turn += earlier->sibling == at->sibling && last_cache(earlier) == last_cache(at);
        cores += !at->sibling;
    }
    qsort(processors, count, sizeof *processors, compare_processors);
    return cores;
}

/* What the workers have of a level, each sharing its cache equally with the others that use it. */
struct shares {
    uint64_t least, most;
};

static struct shares share_level(const struct tim_ert_processor *processors, unsigned count,
                                 int level)
{
    struct shares shares = { .least = UINT64_MAX };
    for (unsigned i = 0; i < count; i++) {
        unsigned users = 1;
        for (unsigned other = 0; other < count; other++)
            users += other != i &&
                     processors[other].caches[level].first == processors[i].caches[level].first;
        uint64_t share = processors[i].caches[level].bytes / users;
        shares.least = TIM_MIN(shares.least, share);
        shares.most = TIM_MAX(shares.most, share);
    }
    return shares;
}

/* Well beyond the level inside, and well within this one. A last cache that is hardly larger than
 * those inside holds what they evict, so their sizes add. */
static void plan_cache(uint64_t inner, uint64_t own, uint64_t sizes[TIM_ERT_SIZES_PER_LEVEL])
{
    if (!inner) {
        sizes[0] = own / 2;
        sizes[1] = own * 3 / 4;
        return;
    }
    uint64_t smaller = own >= 4 * inner ? TIM_MIN(4 * inner, own * 3 / 4) : inner + own / 2;
    uint64_t larger = TIM_MIN(16 * inner, own / 2);
    sizes[0] = smaller >= inner + inner / 3 ? smaller : 0;
    sizes[1] = larger > smaller ? larger : 0;
}

uint64_t tim_ert_plan_sizes(const struct tim_ert_processor *processors, unsigned count,
                            uint64_t most_bytes, struct tim_ert_device *device)
{
    uint64_t room = most_bytes / count / TIM_CACHE_LINE * TIM_CACHE_LINE;
    uint64_t inner = 0, cached = 0;
    memset(device->level_bytes, 0, sizeof device->level_bytes);
    for (int level = 0; level < TIM_ERT_CACHES; level++) {
        struct shares shares = share_level(processors, count, level);
        if (level < TIM_ERT_DRAM && (inner || level == TIM_ERT_L1))
            plan_cache(inner, shares.least, device->level_bytes[level]);
        inner = shares.most ? shares.most : inner;
        cached += shares.most;
    }

    /* Caches keep a part of a set that is too large for them, so it has to be much too large. */
    uint64_t needed = cached ? 4 * cached : AMPLE_MEMORY_SET / count;
    uint64_t wanted = TIM_MIN(8 * cached, AMPLE_MEMORY_SET / count);
    wanted = TIM_MAX(TIM_MAX(wanted, needed), LEAST_MEMORY_SET / count);
    device->level_bytes[TIM_ERT_DRAM][0] = room >= needed ? TIM_MIN(wanted, room) : 0;
    device->sweep_bytes = TIM_MIN(inner ? 2 * inner : needed, room);
    device->capacity = device->sweep_bytes;

    for (int level = 0; level < TIM_ERT_LEVELS; level++) {
        for (int i = 0; i < TIM_ERT_SIZES_PER_LEVEL; i++) {
            uint64_t *size = &device->level_bytes[level][i];
            *size =
                *size <= room && *size >= 4 * TIM_ERT_BLOCK ? *size - *size % TIM_CACHE_LINE : 0;
            device->capacity = TIM_MAX(device->capacity, *size);
        }
    }
    return needed * count;
}
