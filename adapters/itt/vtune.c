#include <stdlib.h>
#include <string.h>

#include <ittnotify.h>

#include "common/labels.h"
#include "common/range.h"
#include "common/switch.h"

#define COLLECTOR (sizeof(void *) == 8 ? "INTEL_LIBITTNOTIFY64" : "INTEL_LIBITTNOTIFY32")

static const char *unavailable(void)
{
    const char *collector = getenv(COLLECTOR);
    return collector && *collector ? NULL : "VTune is not collecting; run under vtune -collect";
}

/* This loads the collector. */
static const char *prepare(struct timemory_component *component)
{
    (void) component;
    return __itt_get_collection_state() >= __itt_collection_collector_exists
               ? NULL
               : "VTune's collector cannot be loaded; check INTEL_LIBITTNOTIFY64";
}

static uintptr_t create_event(const char *label)
{
    return (uintptr_t) (__itt_event_create(label, (int) strlen(label)));
}

static void begin_event(struct tim_range *range)
{
    static struct tim_labels events = { .create = create_event, .lock = PTHREAD_MUTEX_INITIALIZER };
    range->number = tim_label_handle(&events, range->text);
    __itt_event_start((__itt_event) range->number);
}

static void end_event(struct tim_range *range)
{
    __itt_event_end((__itt_event) range->number);
}

static struct tim_tool per_thread = { .name = "VTune", .order = TIM_PER_THREAD };
static const struct tim_range_kind events = { .tool = &per_thread,
                                              .begin = begin_event,
                                              .end = end_event };

const struct timemory_adapted tim_vtune_event = {
    .component = { .name = "vtune_event", .unavailable = unavailable, TIM_FORWARDS_LABEL(events) },
    .prepare = prepare,
};

static uintptr_t create_domain(const char *label)
{
    __itt_domain *domain = __itt_domain_create(label);
    if (domain)
        domain->flags = 1; /* enables it */
    return (uintptr_t) domain;
}

static __itt_domain *domain_of(const struct tim_range *range)
{
    return (__itt_domain *) (uintptr_t) range->number;
}

/* Without an id, frames of one domain cannot overlap, as those of several threads do. */
static void begin_frame(struct tim_range *range)
{
    static struct tim_labels domains = { .create = create_domain,
                                         .lock = PTHREAD_MUTEX_INITIALIZER };
    range->number = tim_label_handle(&domains, range->text);
    __itt_domain *domain = domain_of(range);
    __itt_id id = __itt_id_make(range, 0);
    if (domain) {
        __itt_id_create(domain, id);
        __itt_frame_begin_v3(domain, &id);
    }
}

static void end_frame(struct tim_range *range)
{
    __itt_domain *domain = domain_of(range);
    __itt_id id = __itt_id_make(range, 0);
    if (domain) {
        __itt_frame_end_v3(domain, &id);
        __itt_id_destroy(domain, id);
    }
}

static struct tim_tool anywhere = { .name = "VTune", .order = TIM_ANYWHERE };
static const struct tim_range_kind frames = { .tool = &anywhere,
                                              .begin = begin_frame,
                                              .end = end_frame };

const struct timemory_adapted tim_vtune_frame = {
    .component = { .name = "vtune_frame", .unavailable = unavailable, TIM_FORWARDS_LABEL(frames) },
    .prepare = prepare,
};

static bool resume(void)
{
    __itt_resume();
    return true;
}

static void pause_collection(void)
{
    __itt_pause();
}

static struct tim_switch collection = TIM_SWITCH(resume, pause_collection);

const struct timemory_adapted tim_vtune_profiler = {
    .component = { .name = "vtune_profiler",
                   .unavailable = unavailable,
                   TIM_SWITCHES(collection, TIM_OUTERMOST) },
    .prepare = prepare,
};
