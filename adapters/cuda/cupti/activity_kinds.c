#include "cuda/cupti/activity_kinds.h"

#include <stdlib.h>

#include "common/adapter.h"
#include "common/basics.h"

#define SEPARATORS " \t\n,;:"
#define NO_LEVEL 4

static const struct {
    CUpti_ActivityKind kind;
    enum tim_activity_group group;
    int level;
} known[] = {
    { CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, TIM_KERNELS, 0 },
    { CUPTI_ACTIVITY_KIND_KERNEL, TIM_KERNELS, NO_LEVEL }, /* runs them one at a time */
    { CUPTI_ACTIVITY_KIND_CDP_KERNEL, TIM_KERNELS, 3 },
    { CUPTI_ACTIVITY_KIND_MEMCPY, TIM_TRANSFERS, 1 },
    { CUPTI_ACTIVITY_KIND_MEMCPY2, TIM_TRANSFERS, 1 },
    { CUPTI_ACTIVITY_KIND_MEMSET, TIM_TRANSFERS, 1 },
    { CUPTI_ACTIVITY_KIND_RUNTIME, TIM_HOST_CALLS, 2 },
    { CUPTI_ACTIVITY_KIND_DRIVER, TIM_HOST_CALLS, 2 },
    { CUPTI_ACTIVITY_KIND_OVERHEAD, TIM_HOST_CALLS, 2 },
};
#define KNOWN TIM_COUNT_OF(known)
_Static_assert(KNOWN < TIM_MOST_KINDS, "no room for the kinds");

/* These return a bit for each kind. */

static uint64_t up_to(long level)
{
    uint64_t kinds = 0;
    for (size_t i = 0; i < KNOWN; i++)
        kinds |= (uint64_t) (known[i].level <= level) << known[i].kind;
    return kinds;
}

static uint64_t listed(const char *list)
{
    uint64_t kinds = 0;
    for (size_t length; list += strspn(list, SEPARATORS), (length = strcspn(list, SEPARATORS));
         list += length) {
        char *end;
        unsigned long kind = strtoul(list, &end, 10);
        if (end == list + length && kind < 64 && up_to(NO_LEVEL) >> kind & 1)
            kinds |= UINT64_C(1) << kind;
        else
            tim_recorder()->warn(
                "TIMEMORY_CUPTI_ACTIVITY_KINDS: '%.*s' is left out; the kinds are 1, "
                "2, 3, 4, 5, 10, 17, 18 and 22",
                (int) length, list);
    }
    /* CUPTI takes only one of the two. */
    if (kinds >> CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL & 1)
        kinds &= ~(UINT64_C(1) << CUPTI_ACTIVITY_KIND_KERNEL);
    return kinds;
}

static size_t choose(uint64_t chosen, unsigned groups, CUpti_ActivityKind *kinds)
{
    size_t count = 0;
    for (size_t i = 0; i < KNOWN; i++)
        if (known[i].group & groups && chosen >> known[i].kind & 1)
            kinds[count++] = known[i].kind;
    kinds[count] = CUPTI_ACTIVITY_KIND_INVALID;
    return count;
}

void tim_activity_kinds(unsigned groups, bool at_least, CUpti_ActivityKind kinds[TIM_MOST_KINDS])
{
    uint64_t chosen = listed(timemory_setting_get("CUPTI_ACTIVITY_KINDS"));
    if (!chosen)
        chosen = up_to(strtol(timemory_setting_get("CUPTI_ACTIVITY_LEVEL"), NULL, 10));
    if (!choose(chosen, groups, kinds) && at_least)
        choose(up_to(2), groups, kinds);
}
