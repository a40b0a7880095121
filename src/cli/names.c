#include "cli/names.h"

#include <errno.h>

#include "base/log.h"
#include "cli/processes.h"
#include "os/file.h"
#include "symbols/symbols.h"

static bool is_final(const struct tim_process *process)
{
    return (process->finished && process->is_copy) || tim_liveness_of(process) == TIM_IS_GONE;
}

void tim_names_add(struct tim_profile *profile, bool must_keep)
{
    tim_symbols_resolve(profile);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        if (tim_process_address_limit(process) == 0 || !is_final(process))
            continue;
        int result = tim_addresses_store(process);
        if (must_keep && result < 0 && result != -ESTALE)
            tim_warn("cannot add the names of functions to a profile: %s", tim_error_text(result));
    }
}
