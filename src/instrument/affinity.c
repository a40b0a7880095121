/* TIMEMORY_CPU_AFFINITY. */
#include <sched.h>
#include <unistd.h>

#include "os/compiler.h"
#include "os/lock.h"
#include "record/source.h"
#include "settings/settings.h"

/* A thread inherits the one processor of its pinned parent, so the choice is the first thread's. */
static void pin_thread(void)
{
    static cpu_set_t allowed;
    static int last = -1;

    if (!tim_setting_flag(TIM_SETTING_CPU_AFFINITY))
        return;
    tim_lock();
    if (last >= 0 ||
        (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed))) {
        do
            last = (last + 1) % CPU_SETSIZE;
        while (!CPU_ISSET(last, &allowed));
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(last, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    tim_unlock();
}

const struct tim_source tim_source_affinity = {
    .begin_thread = pin_thread,
};
