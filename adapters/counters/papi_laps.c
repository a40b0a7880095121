#include "counters/papi_laps.h"

#include <errno.h>

#include "common/basics.h"
#include "counters/holders.h"
#include "counters/papi_plan.h"

const char *tim_papi_values_add(struct tim_papi_values *values, const char *name, unsigned *place)
{
    const char *problem = tim_papi_plan_add(name, place);
    if (problem)
        return problem;
    for (uint32_t i = 0; i < values->count; i++)
        if (values->described[i].reading == *place)
            return NULL;
    const struct tim_papi_event *event = &tim_papi_plan.events[*place];
    values->described[values->count++] = (struct timemory_value){
        .name = event->name, .unit = event->is_estimated ? "estimated" : NULL, .reading = *place
    };
    return NULL;
}

static int read_values(const struct tim_papi_values *values, int64_t *numbers, uint64_t *series)
{
    struct tim_papi_reading reading;
    int error = tim_papi_read(&reading);
    if (error)
        return error;
    *series = reading.series;
    uint32_t events = values->count - (values->is_roofline ? 2 : 0);
    for (uint32_t i = 0; i < events; i++)
        numbers[i] = reading.counts[values->described[i].reading];
    if (values->is_roofline) {
        uint64_t sum = 0;
        for (uint32_t i = 0; i < events; i++)
            sum += (uint64_t) numbers[i] * (uint64_t) values->weights[values->described[i].reading];
        numbers[events] = (int64_t) sum;
        numbers[events + 1] = tim_monotonic_ns();
    }
    return 0;
}

void tim_papi_start(struct timemory_instance *self)
{
    struct tim_papi_lap *lap = self->state;
    self->error = read_values(self->component->data, lap->start, &lap->series);
}

void tim_papi_stop(struct timemory_instance *self)
{
    const struct tim_papi_values *values = self->component->data;
    const struct tim_papi_lap *lap = self->state;
    struct tim_papi_lap now;
    if (self->error)
        return;
    self->error = read_values(values, now.start, &now.series);
    if (self->error == -ESRCH || (!self->error && now.series != lap->series))
        self->error = tim_series_explain_break(self->component->name, lap->series);
    for (uint32_t i = 0; i < values->count && !self->error; i++)
        self->value[i].integer = (int64_t) ((uint64_t) now.start[i] - (uint64_t) lap->start[i]);
}

void tim_papi_record(struct timemory_instance *self)
{
    const struct tim_papi_values *values = self->component->data;
    struct tim_papi_lap now;
    if (read_values(values, now.start, &now.series) == 0)
        for (uint32_t i = 0; i < values->count; i++)
            self->result[i].integer = now.start[i];
}
