/* Stands for ompt.c in a build without omp-tools.h. */
#include "build_options.h"
#include "openmp.h"

static bool see_fork(const uintptr_t *arguments, const void *caller)
{
    static bool has_warned;

    (void) arguments, (void) caller;
    if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        tim_recorder->warn("only GCC's OpenMP is measured: " TIM_USE_OMPT_REASON);
    return false;
}

void tim_ompt_wrap(void)
{
    tim_recorder->observe("__kmpc_fork_call", see_fork);
}
