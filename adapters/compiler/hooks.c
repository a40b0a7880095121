/* libtimemory-compiler-instrument: the hooks that -finstrument-functions calls. */
#include <stdio.h>

#include <timemory/unstable.h>

typedef void hook(void *function, void *call_site);

static void do_nothing(void *function, void *call_site)
{
    (void) function, (void) call_site;
}

/* Libraries that do not depend on this one may run before its constructor. */
static hook *enter = do_nothing;
static hook *leave = do_nothing;

TIMEMORY_EXPORT hook timemory_profile_func_enter;
TIMEMORY_EXPORT hook timemory_profile_func_exit;
TIMEMORY_EXPORT hook __cyg_profile_func_enter __attribute__((alias("timemory_profile_func_enter")));
TIMEMORY_EXPORT hook __cyg_profile_func_exit __attribute__((alias("timemory_profile_func_exit")));

void timemory_profile_func_enter(void *function, void *call_site)
{
    __atomic_load_n(&enter, __ATOMIC_ACQUIRE)(function, call_site);
}

void timemory_profile_func_exit(void *function, void *call_site)
{
    __atomic_load_n(&leave, __ATOMIC_ACQUIRE)(function, call_site);
}

__attribute__((constructor)) static void start(void)
{
    const struct timemory_unstable *recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    if (!recorder) {
        fputs("timemory: libtimemory-compiler-instrument.so belongs to another release\n", stderr);
        return;
    }
    recorder->functions_start_compiled();
    __atomic_store_n(&leave, recorder->function_exit, __ATOMIC_RELEASE);
    __atomic_store_n(&enter, recorder->function_enter, __ATOMIC_RELEASE);
}
