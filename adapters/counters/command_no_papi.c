#include "counters/command_papi.h"

const char *tim_papi_translate(const char *name, struct tim_event_formula *formula)
{
    (void) name, (void) formula;
    return TIM_NO_PAPI;
}

const char *tim_papi_visit(tim_event_visitor visit, void *context)
{
    (void) visit, (void) context;
    return TIM_NO_PAPI;
}
