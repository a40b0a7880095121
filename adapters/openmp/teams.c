#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/gotcha.h>

#include "openmp.h"

bool tim_team_begin(struct tim_team *team, const char *label, unsigned most_threads)
{
    int saved_errno = errno;
    size_t size = (size_t) most_threads * sizeof *team->members;
    timemory_gotcha_suppress(true);
    *team = (struct tim_team){ .size = most_threads,
                               .members = aligned_alloc(sizeof *team->members, size) };
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    if (!tim_needed(team->members))
        return false;
    memset(team->members, 0, size);
    tim_begin(&team->region, label);
    timemory_context_capture(&team->context);
    return true;
}

void tim_team_end(struct tim_team *team)
{
    uint64_t now = tim_recorder->ticks();
    for (struct tim_member *member = team->members; member < team->members + team->size; member++) {
        uint64_t arrived = __atomic_load_n(&member->arrived, __ATOMIC_ACQUIRE);
        if (arrived)
            tim_recorder->add_wait(member->thread, &team->context, TIM_BARRIER, arrived, now);
    }
    timemory_bundle_end(&team->region);
    timemory_gotcha_suppress(true);
    free(team->members);
    timemory_gotcha_suppress(false);
}

void tim_team_join(struct tim_team *team, unsigned number, struct timemory_bundle *task)
{
    if (number > 0)
        timemory_context_enter(&team->context);
    tim_begin(task, "ompt_implicit_task");
}

void tim_team_arrive(struct tim_team *team, unsigned number, struct timemory_bundle *task)
{
    timemory_bundle_end(task);
    if (number > 0)
        timemory_context_leave();
    if (number < team->size) {
        team->members[number].thread = tim_recorder->thread();
        __atomic_store_n(&team->members[number].arrived, tim_recorder->ticks(), __ATOMIC_RELEASE);
    }
}
