#include "ert/kernel.h"

#include <stdio.h>

#include "base/log.h"

static const struct tim_ert_kernel *const widest_first[] = {
#if defined(__x86_64__)
    &tim_ert_avx512,
    &tim_ert_avx2,
    &tim_ert_sse2,
#elif defined(__aarch64__)
    &tim_ert_neon,
#endif
    &tim_ert_plain,
};

const struct tim_ert_kernel *tim_ert_choose_kernel(const char *name)
{
    char list[64] = "";
    for (size_t i = 0; i < TIM_COUNT_OF(widest_first); i++) {
        const struct tim_ert_kernel *kernel = widest_first[i];
        if (!kernel->is_supported())
            continue;
        if (!name || strcmp(name, kernel->name) == 0)
            return kernel;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", kernel->name);
    }
    tim_inform("this processor has no kernel '%s'; choose from: %s", name, list);
    return NULL;
}
