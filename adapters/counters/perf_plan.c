#include "counters/perf_plan.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/adapter.h"
#include "common/basics.h"
#include "counters/perf_open.h"
#include "counters/perf_sysfs.h"

#define USUAL_EVENTS \
    "cycles instructions branches branch-misses task-clock page-faults context-switches"
#define CACHE_MISS (PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct {
    const char *name;
    unsigned event;
    unsigned per_event;
} known_ratios[] = {
    { "instructions_per_cycle", PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES },
    { "cache_miss_rate", PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES },
    { "branch_miss_rate", PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
    { "frontend_stall_rate", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES },
    { "backend_stall_rate", PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES },
};

int tim_perf_open_member(const struct tim_perf_event *event, int leader)
{
    struct perf_event_attr attr = event->attr;
    attr.disabled = leader < 0;
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return tim_perf_open(&attr, 0, leader);
}

static const char *add_event(struct tim_perf_plan *plan, const char *name)
{
    struct tim_perf_event event;
    const char *problem = tim_perf_parse(name, &event);
    if (problem == tim_perf_unknown && (strncmp(name, "PAPI_", 5) == 0 || strstr(name, "::")))
        return "that is a name of PAPI; give it to papi_vector in TIMEMORY_PAPI_EVENTS";
    if (problem)
        return problem;
    problem = tim_perf_probe(&event);
    bool is_from_rusage = problem && !event.has_modes && !plan->takes_switches_from_rusage &&
                          tim_perf_is_software(&event, PERF_COUNT_SW_CONTEXT_SWITCHES);
    for (size_t i = 0; i < plan->event_count; i++)
        if (strcmp(plan->events[i].name, event.name) == 0)
            return memcmp(&plan->events[i].attr, &event.attr, sizeof event.attr) == 0
                       ? NULL
                       : "another event has its name; choose a different one";
    if (problem && !is_from_rusage)
        return problem;
    if (plan->event_count == TIM_MOST_EVENTS)
        return TIM_TOO_MANY_EVENTS;
    if (is_from_rusage) {
        plan->takes_switches_from_rusage = true;
        plan->switches = (unsigned) plan->event_count;
    }
    plan->events[plan->event_count++] = event;
    return NULL;
}

/* Whether `top` over `bottom` means something. Fills in its name and kind. */
static bool describe_ratio(const struct tim_perf_event *top, const struct tim_perf_event *bottom,
                           struct tim_perf_ratio *ratio)
{
    const struct perf_event_attr *above = &top->attr, *below = &bottom->attr;
    if (above->type != below->type || above->exclude_user != below->exclude_user ||
        above->exclude_kernel != below->exclude_kernel)
        return false;
    const char *modifiers = strchrnul(top->name, ':');
    ratio->is_fraction = true;
    if (above->type == PERF_TYPE_HW_CACHE && above->config == below->config + CACHE_MISS) {
        snprintf(ratio->name, sizeof ratio->name, "%.*s_rate%s",
                 (int) (modifiers - top->name - strlen("es")), top->name, modifiers);
        return true;
    }
    for (size_t i = 0; i < TIM_COUNT_OF(known_ratios); i++) {
        if (above->type == PERF_TYPE_HARDWARE && above->config == known_ratios[i].event &&
            below->config == known_ratios[i].per_event) {
            snprintf(ratio->name, sizeof ratio->name, "%s%s", known_ratios[i].name, modifiers);
            ratio->is_fraction = above->config != PERF_COUNT_HW_INSTRUCTIONS;
            return true;
        }
    }
    return false;
}

/* The kernel accepts a group that would fit an idle processor. If the watchdog holds a counter, it
 * may still never run. */
static bool can_run(const struct tim_perf_plan *plan, const struct tim_perf_group *group)
{
    int fds[TIM_MOST_EVENTS] = { -1 };
    size_t count = 0;
    while (count < group->size &&
           (fds[count] = tim_perf_open_member(&plan->events[group->members[count]], fds[0])) >= 0)
        count++;
    struct tim_perf_group_reading reading = { 0 };
    if (count == group->size && syscall(SYS_ioctl, (long) fds[0], PERF_EVENT_IOC_ENABLE, 0L) == 0)
        syscall(SYS_read, (long) fds[0], &reading, sizeof reading);
    while (count > 0)
        tim_perf_close(fds[--count]);
    return reading.running > 0;
}

/* A software event would be off whenever the hardware events of its group are. */
static bool is_software(const struct tim_perf_plan *plan, const struct tim_perf_group *group)
{
    return plan->events[group->members[0]].attr.type == PERF_TYPE_SOFTWARE;
}

/* Puts all of them into the first group that has room, or into a new one. */
static bool place(struct tim_perf_plan *plan, const struct tim_perf_group *added)
{
    for (size_t i = 0; i < plan->group_count; i++) {
        struct tim_perf_group joined = plan->groups[i];
        memcpy(joined.members + joined.size, added->members, added->size);
        joined.size += added->size;
        if (is_software(plan, &joined) == is_software(plan, added) &&
            (is_software(plan, added) || can_run(plan, &joined))) {
            plan->groups[i] = joined;
            return true;
        }
    }
    if (added->size > 1 && !can_run(plan, added))
        return false;
    plan->groups[plan->group_count++] = *added;
    return true;
}

/* The event, and all that ratios tie to it. */
static struct tim_perf_group gather_partners(const struct tim_perf_plan *plan, size_t first,
                                             bool *is_taken)
{
    struct tim_perf_group partners = { 1, { (unsigned char) first } };
    struct tim_perf_ratio unused;
    for (size_t i = 0; i < partners.size; i++) {
        const struct tim_perf_event *member = &plan->events[partners.members[i]];
        for (size_t other = first + 1; other < plan->event_count; other++) {
            if (!is_taken[other] && (describe_ratio(member, &plan->events[other], &unused) ||
                                     describe_ratio(&plan->events[other], member, &unused))) {
                is_taken[other] = true;
                partners.members[partners.size++] = (unsigned char) other;
            }
        }
    }
    return partners;
}

static void form_groups(struct tim_perf_plan *plan)
{
    bool is_taken[TIM_MOST_EVENTS] = { 0 };
    is_taken[plan->switches] = plan->takes_switches_from_rusage;
    for (size_t first = 0; first < plan->event_count; first++) {
        if (is_taken[first])
            continue;
        struct tim_perf_group partners = gather_partners(plan, first, is_taken);
        if (!place(plan, &partners))
            for (size_t i = 0; i < partners.size; i++)
                place(plan, &(struct tim_perf_group){ 1, { partners.members[i] } });
    }
}

static bool share_a_group(const struct tim_perf_plan *plan, const struct tim_perf_ratio *ratio)
{
    for (const struct tim_perf_group *it = plan->groups; it < plan->groups + plan->group_count;
         it++)
        if (memchr(it->members, (int) ratio->event, it->size))
            return memchr(it->members, (int) ratio->per_event, it->size);
    return false;
}

static void add_ratio(struct tim_perf_plan *plan, const struct tim_perf_ratio *ratio)
{
    for (size_t i = 0; i < plan->ratio_count; i++)
        if (strcmp(plan->ratios[i].name, ratio->name) == 0)
            return;
    if (share_a_group(plan, ratio) && plan->ratio_count < TIM_MOST_RATIOS)
        plan->ratios[plan->ratio_count++] = *ratio;
    else
        tim_recorder()->warn("perf_event has no room for '%s'; name fewer events", ratio->name);
}

void tim_perf_plan(struct tim_perf_plan *plan, const char *list)
{
    char name[TIM_EVENT_NAME_SIZE];
    bool is_chosen = tim_next_event_name(&(const char *){ list }, name);
    for (list = is_chosen ? list : USUAL_EVENTS; tim_next_event_name(&list, name);) {
        const char *problem = add_event(plan, name);
        if (problem && is_chosen)
            tim_recorder()->warn("perf_event cannot count '%s': %s", name, problem);
    }
    form_groups(plan);
    plan->avoids_rdpmc = tim_perf_sysfs_is_hybrid();
    for (unsigned top = 0; top < plan->event_count; top++) {
        for (unsigned bottom = 0; bottom < plan->event_count; bottom++) {
            struct tim_perf_ratio ratio = { .event = top, .per_event = bottom };
            if (describe_ratio(&plan->events[top], &plan->events[bottom], &ratio))
                add_ratio(plan, &ratio);
        }
    }
}
