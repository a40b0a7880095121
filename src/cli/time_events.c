/* timem -e. */
#include "cli/time.h"

#include <string.h>

#include "base/log.h"

static const char *chosen;

static void complain(const char *name, const char *problem)
{
    tim_inform("cannot count '%s': %s", name, problem);
}

static void open_events(pid_t child)
{
    tim_events_open(chosen, child, complain);
}

void tim_time_events_prepare(const struct tim_time_options *options, struct tim_run *run)
{
    chosen = *options->events ? options->events : "PAPI_TOT_CYC PAPI_TOT_INS";
    run->before_exec = options->use_papi ? open_events : NULL;
}

void tim_time_events_read(struct tim_time_events *events)
{
    static struct tim_event_total totals[TIM_MOST_EVENTS];

    *events = (struct tim_time_events){ totals, tim_events_read(totals, complain) };
}

/* Ranks may run on different machines, so events are matched by name. */
void tim_time_events_add(struct tim_time_events *sum, const struct tim_time_events *rank)
{
    for (size_t n = 0; n < rank->count; n++) {
        const struct tim_event_total *it = &rank->items[n];
        size_t i = 0;
        while (i < sum->count && strcmp(sum->items[i].name, it->name) != 0)
            i++;
        if (i < sum->count) {
            sum->items[i].amount += it->amount;
            sum->items[i].multiplexed = TIM_MAX(sum->items[i].multiplexed, it->multiplexed);
        } else if (i < TIM_MOST_EVENTS) {
            sum->items[sum->count++] = *it;
        }
    }
}
