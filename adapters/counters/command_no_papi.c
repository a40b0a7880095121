#include "build_options.h"
#include "counters/command_papi.h"

const char *tim_papi_translate(const char *name, struct tim_event_formula *formula)
{
    (void) name, (void) formula;
    return TIM_USE_PAPI_REASON;
}

const char *tim_papi_visit(tim_event_visitor visit, void *context)
{
    (void) visit, (void) context;
    return TIM_USE_PAPI_REASON;
}
