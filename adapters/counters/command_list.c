#include "counters/command.h"

#include "counters/command_papi.h"
#include "counters/perf_open.h"

struct listing {
    tim_event_visitor visit;
    void *context;
};

static void visit_if_countable(void *context, const char *name, const char *summary)
{
    const struct listing *listing = context;
    struct tim_perf_event event;
    /* For context switches the component can turn to getrusage. */
    if (!tim_perf_parse(name, &event) &&
        (!tim_perf_probe(&event) || tim_perf_is_software(&event, PERF_COUNT_SW_CONTEXT_SWITCHES)))
        listing->visit(listing->context, event.name, "perf_event", summary);
}

void tim_events_visit(tim_event_visitor visit, void *context, tim_event_complaint complain)
{
    const char *problem = tim_perf_unavailable();
    if (problem)
        complain("perf events", problem);
    else
        tim_perf_visit_names(visit_if_countable, &(struct listing){ visit, context });
    if (!problem && tim_perf_check_hardware())
        complain("hardware events", "this machine shows none, as is usual for a virtual one");
    if ((problem = tim_papi_visit(visit, context)))
        complain("events of PAPI", problem);
}
