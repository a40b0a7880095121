#include "symbols/symbols.h"

#include <stdlib.h>

#include "build_options.h"
#include "symbols/naming.h"

#if !TIM_USE_LIBDW
const char *tim_name_addresses(struct tim_profile *profile, struct tim_address *const *addresses,
                               size_t count)
{
    (void) profile, (void) addresses, (void) count;
    return "cannot be read, since " TIM_USE_LIBDW_REASON;
}
#endif

static int compare_addresses(const void *first, const void *second)
{
    const struct tim_address *a = *(struct tim_address *const *) first;
    const struct tim_address *b = *(struct tim_address *const *) second;
    if (a->file->identity != b->file->identity)
        return a->file->identity < b->file->identity ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

void tim_symbols_resolve(struct tim_profile *profile)
{
    TIM_ARRAY(struct tim_address *) wanted = { 0 };
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        for (uint32_t label = 0; label < tim_process_address_limit(process); label++) {
            struct tim_address *address = tim_process_address(process, label);
            if (!address || !address->lacks_name)
                continue;
            struct tim_address **added = TIM_ARRAY_APPEND(wanted);
            if (added)
                *added = address;
            else
                address->file->problem = "is too large for the memory left";
        }
    }
    struct tim_address **addresses = wanted.items;
    if (!addresses)
        return;
    qsort(addresses, wanted.count, sizeof *addresses, compare_addresses);
    for (size_t first = 0, end = 0; first < wanted.count; first = end) {
        while (end < wanted.count &&
               addresses[end]->file->identity == addresses[first]->file->identity)
            end++;
        const char *problem = tim_name_addresses(profile, addresses + first, end - first);
        for (size_t i = first; problem && i < end; i++)
            addresses[i]->file->problem = problem;
    }
    TIM_ARRAY_FREE(wanted);
}
