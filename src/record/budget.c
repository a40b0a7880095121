#include "record/budget.h"

#include "base/log.h"
#include "os/process.h"
#include "profile/format.h"
#include "settings/settings.h"

#define MEGABYTE 1000000
#define SHARE_OF_INTERVALS 8
#define SHARE_OF_EVENTS 4
#define KILOBYTE 1024
/* Under a limit on address space, what we take is taken from the program. */
#define LARGEST_SHARE_OF_ADDRESS_SPACE 4

static uint64_t limit;
static uint64_t used;
static uint64_t used_by_histograms;
static uint64_t used_by_intervals;
static uint64_t used_by_events;
static uint64_t limit_of_events;
static bool exhausted;
/* Once a row is refused all are, or small ones would go on filling the gap that a large one left.
 */
static bool full;

void tim_budget_apply_settings(void)
{
    uint64_t bytes = (uint64_t) tim_setting_integer(TIM_SETTING_MEMORY_LIMIT) * MEGABYTE;
    uint64_t address_space = tim_address_space_limit();
    bytes = TIM_MIN(bytes, address_space / LARGEST_SHARE_OF_ADDRESS_SPACE);
    uint64_t events =
        (uint64_t) tim_setting_integer(TIM_SETTING_PERFETTO_BUFFER_SIZE_KB) * KILOBYTE;
    TIM_STORE(limit_of_events, TIM_MIN(events, bytes / SHARE_OF_EVENTS));
    if (TIM_EXCHANGE(limit, bytes) < bytes)
        TIM_STORE(full, false);
}

bool tim_budget_take(size_t size, enum tim_need need)
{
    if (need == TIM_NEED_INTERVALS &&
        (TIM_FETCH_ADD(used_by_intervals, size) + size > TIM_LOAD(limit) / SHARE_OF_INTERVALS ||
         TIM_LOAD(used) + size > TIM_LOAD(limit)))
        return false;
    if (need == TIM_NEED_EVENTS && (TIM_LOAD(used_by_events) + size > TIM_LOAD(limit_of_events) ||
                                    TIM_LOAD(used) + size > TIM_LOAD(limit)))
        return false;
    if (need == TIM_NEED_EVENTS)
        TIM_FETCH_ADD(used_by_events, size);
    if (need != TIM_NEED_ESSENTIAL) {
        if (TIM_LOAD(exhausted) || TIM_LOAD(full))
            return false;
        if (TIM_LOAD(used) + size > TIM_LOAD(limit)) {
            TIM_STORE(full, true);
            return false;
        }
    }
    if (need == TIM_NEED_HISTOGRAMS) {
        if (TIM_LOAD(used_by_histograms) + size > TIM_LOAD(limit) / 2)
            return false;
        TIM_FETCH_ADD(used_by_histograms, size);
    }
    TIM_FETCH_ADD(used, size);
    return true;
}

void tim_budget_exhaust(void)
{
    TIM_STORE(exhausted, true);
}

void tim_budget_reset(void)
{
    TIM_STORE(used, 0);
    TIM_STORE(used_by_histograms, 0);
    TIM_STORE(used_by_intervals, 0);
    TIM_STORE(used_by_events, 0);
    TIM_STORE(exhausted, false);
    TIM_STORE(full, false);
}

void tim_budget_warn(void)
{
    if (TIM_LOAD(exhausted))
        tim_warn("out of memory; regions that need a new row are counted under \"%s\"",
                 TIM_OVERFLOW_LABEL);
    else
        tim_warn("the profile has reached its limit of %llu MB (TIMEMORY_MEMORY_LIMIT); regions "
                 "that need a new row are counted under \"%s\"",
                 (unsigned long long) (TIM_LOAD(limit) / MEGABYTE), TIM_OVERFLOW_LABEL);
}
