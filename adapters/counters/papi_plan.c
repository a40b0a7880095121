#include "counters/papi_plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/adapter.h"
#include "counters/perf_open.h"

struct tim_papi_plan tim_papi_plan;

static bool has_failed;

void tim_papi_complain(const char *format, ...)
{
    bool is_fatal = tim_is_on("PAPI_FAIL_ON_ERROR");
    if (!is_fatal && tim_is_on("PAPI_QUIET"))
        return;
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tim_recorder()->warn("%s", text);
    if (is_fatal)
        __atomic_store_n(&has_failed, true, __ATOMIC_RELAXED);
}

void tim_papi_exit_if_failed(void)
{
    static bool is_exiting;

    if (__atomic_load_n(&has_failed, __ATOMIC_RELAXED) &&
        !__atomic_exchange_n(&is_exiting, true, __ATOMIC_RELAXED)) {
        tim_recorder()->warn("ending the program, because TIMEMORY_PAPI_FAIL_ON_ERROR is on");
        exit(EXIT_FAILURE);
    }
}

int tim_papi_plan_create_set(int component, size_t count, int *set)
{
    *set = PAPI_NULL;
    int error = tim_papi.PAPI_create_eventset(set);
    if (!error)
        error = tim_papi.PAPI_assign_eventset_component(*set, component);
    if (!error && tim_papi_plan.target)
        error = tim_papi.PAPI_attach(*set, tim_papi_plan.target);
    if (!error && tim_papi_plan.multiplexes && component == tim_papi_processor())
        error = tim_papi.PAPI_set_multiplex(*set);
    for (size_t i = 0; i < count && !error; i++)
        if (tim_papi_plan.events[i].component == component)
            error = tim_papi.PAPI_add_event(*set, tim_papi_plan.events[i].code);
    if (error)
        tim_papi_destroy_set(set);
    return error;
}

static int try_set(int component, size_t count, int extra_code)
{
    int set;
    int error = tim_papi_plan_create_set(component, count, &set);
    if (!error && extra_code)
        error = tim_papi.PAPI_add_event(set, extra_code);
    tim_papi_destroy_set(&set);
    return error;
}

/* PAPI tries both multiplexing and attaching with a hardware event. */
static const char *explain_option(int error)
{
    return tim_perf_check_hardware() ?: tim_papi.PAPI_strerror(error);
}

void tim_papi_plan_begin(void)
{
    struct tim_papi_plan *plan = &tim_papi_plan;
    plan->has_one_thread = !tim_is_on("PAPI_THREADING");
    plan->thread = pthread_self();
    plan->overflow = (int) strtol(timemory_setting_get("PAPI_OVERFLOW"), NULL, 10);
    if (tim_is_on("PAPI_MULTIPLEXING")) {
        plan->multiplexes = true;
        int error = tim_papi.PAPI_multiplex_init() ?: try_set(tim_papi_processor(), 0, 0);
        if (error)
            tim_papi_complain("TIMEMORY_PAPI_MULTIPLEXING has no effect: %s",
                              explain_option(error));
        plan->multiplexes = !error;
    }
    if (tim_is_on("PAPI_ATTACH") &&
        !(plan->target = strtoul(timemory_setting_get("TARGET_PID"), NULL, 10)))
        tim_papi_complain("TIMEMORY_PAPI_ATTACH has no effect; set TIMEMORY_TARGET_PID too");
    if (plan->overflow && (plan->target || plan->multiplexes)) {
        tim_papi_complain("TIMEMORY_PAPI_OVERFLOW has no effect while attached or multiplexing");
        plan->overflow = 0;
    }
}

/* Before the name is looked up: PAPI then makes a placeholder for it, which reads 0. */
static bool is_unregistered(const char *name, union tim_papi_info *info)
{
    if (strncmp(name, "sde:::", 6) != 0)
        return false;
    int code = PAPI_NATIVE_MASK, component = tim_papi.PAPI_get_component_index("sde");
    for (int step = PAPI_ENUM_FIRST;
         component >= 0 && tim_papi.PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (tim_papi.PAPI_get_event_info(code, &info->event) == PAPI_OK &&
            strcmp(info->event.symbol, name) == 0)
            return false;
    return true;
}

const char *tim_papi_plan_add(const char *name, unsigned *index)
{
    static union tim_papi_info info; /* too large for a thread's stack */

    struct tim_papi_plan *plan = &tim_papi_plan;
    bool is_placeholder = is_unregistered(name, &info);
    const char *problem = tim_papi_find(name, &info);
    if (problem)
        return problem;
    int code = (int) info.event.event_code, component = info.event.component_index;
    for (*index = 0; *index < plan->event_count; ++*index)
        if (plan->events[*index].code == code || strcmp(plan->events[*index].name, name) == 0)
            return NULL;
    if (plan->event_count == TIM_MOST_EVENTS)
        return TIM_TOO_MANY_EVENTS;
    if (plan->target && try_set(component, 0, 0) != PAPI_OK)
        return "PAPI cannot attach it to TIMEMORY_TARGET_PID; that needs hardware counters, and a "
               "running process of yours";
    int error = try_set(component, 0, code);
    if (error)
        return tim_papi_explain(error, &info.event);
    if (try_set(component, plan->event_count, code) != PAPI_OK)
        return "it does not fit beside the other events; name fewer, or set "
               "TIMEMORY_PAPI_MULTIPLEXING=on";

    if (is_placeholder)
        tim_papi_complain(
            "nothing has registered '%s' yet, and until then it reads 0; check its name", name);

    struct tim_papi_event *event = &plan->events[*index];
    *event = (struct tim_papi_event){
        .code = code,
        .component = component,
        .is_real = info.event.data_type == PAPI_DATATYPE_FP64,
        .is_estimated = plan->multiplexes && component == tim_papi_processor(),
    };
    snprintf(event->name, sizeof event->name, "%s", name);
    __atomic_store_n(&plan->event_count, *index + 1, __ATOMIC_RELEASE);
    return NULL;
}
