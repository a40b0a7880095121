#include "counters/command_papi.h"

#include <stdio.h>
#include <string.h>

#include "counters/papi_library.h"

/* From libpfm's pfmlib.h and pfmlib_perf_event.h, which PAPI does not always install. */
#define PFM_PLM3 8
#define PFM_OS_PERF_EVENT_EXT 2
struct pfm_encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static union tim_papi_info info;

static const char *add_term(struct tim_event_formula *formula, const char *name)
{
    struct tim_perf_event *term = &formula->terms[formula->term_count++];
    const char *component = strstr(name, ":::");
    struct {
        struct perf_event_attr attr;
        char room[256]; /* libpfm has its own, possibly later, definition */
    } result = { .attr.size = sizeof result.attr };
    if (!tim_papi.pfm_get_os_event_encoding ||
        tim_papi.pfm_get_os_event_encoding(component ? component + 3 : name, PFM_PLM3,
                                           PFM_OS_PERF_EVENT_EXT,
                                           &(struct pfm_encoding){ .attr = &result.attr }) != 0)
        return "PAPI's libpfm does not encode it; use one of perf's names";
    *term = (struct tim_perf_event){ .attr = result.attr, .scale = 1, .has_modes = true };
    term->attr.size = PERF_ATTR_SIZE_VER1;
    return NULL;
}

static const char *write_postfix(struct tim_event_formula *formula)
{
    const char *kind = info.event.derived;
    bool adds = strcmp(kind, "DERIVED_ADD") == 0, subtracts = strcmp(kind, "DERIVED_SUB") == 0;
    size_t size = sizeof formula->postfix;
    if (strcmp(kind, "DERIVED_POSTFIX") == 0 || strcmp(kind, "DERIVED_INFIX") == 0)
        snprintf(formula->postfix, size, "%.*s", (int) size - 1, info.event.postfix);
    else if (!adds && !subtracts && formula->term_count > 1)
        return "it is a rate; name the counts that it comes from";
    for (size_t i = 1; (adds || subtracts) && i < formula->term_count; i++) {
        size_t used = strlen(formula->postfix);
        snprintf(formula->postfix + used, size - used, "N%zu|%c|", i, adds ? '+' : '-');
    }
    return NULL;
}

const char *tim_papi_translate(const char *name, struct tim_event_formula *formula)
{
    const char *problem = tim_papi_initialize();
    if (problem || (problem = tim_papi_find(name, &info)))
        return problem;
    if (info.event.component_index != tim_papi_processor())
        return "it is not counted per process; use papi_vector inside the program";
    *formula = (struct tim_event_formula){ .postfix = "N0|" };
    if (info.event.event_code & PAPI_NATIVE_MASK && !(info.event.event_code & PAPI_PRESET_MASK))
        return add_term(formula, info.event.symbol);
    for (unsigned i = 0; i < info.event.count && i < TIM_MOST_TERMS && !problem; i++)
        problem = add_term(formula, info.event.name[i]);
    return problem ? problem : write_postfix(formula);
}

/* PAPI's own lists, and its PAPI_query_event, include events that cannot be added. */
static void visit_if_countable(int code, tim_event_visitor visit, void *context)
{
    static union tim_papi_info found;

    int set = PAPI_NULL;
    if (tim_papi.PAPI_get_event_info(code, &info.event) == PAPI_OK &&
        !tim_papi_find(info.event.symbol, &found) &&
        tim_papi.PAPI_create_eventset(&set) == PAPI_OK &&
        tim_papi.PAPI_add_event(set, (int) found.event.event_code) == PAPI_OK)
        visit(context, info.event.symbol, "papi_vector", info.event.long_descr);
    tim_papi_destroy_set(&set);
}

/* A mask with '=' is a modifier, which every event has. */
static void visit_masks(int code, tim_event_visitor visit, void *context)
{
    while (tim_papi.PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS) == PAPI_OK)
        if (tim_papi.PAPI_get_event_info(code, &info.event) == PAPI_OK &&
            !strchr(info.event.symbol, '='))
            visit_if_countable(code, visit, context);
}

const char *tim_papi_visit(tim_event_visitor visit, void *context)
{
    const char *problem = tim_papi_initialize();
    if (problem)
        return problem;
    int code = PAPI_PRESET_MASK;
    for (int step = PAPI_ENUM_FIRST; tim_papi.PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_PRESET_ENUM_AVAIL)
        visit_if_countable(code, visit, context);
    for (int component = 0; component < tim_papi.PAPI_num_components(); component++) {
        code = PAPI_NATIVE_MASK;
        for (int step = PAPI_ENUM_FIRST;
             tim_papi.PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
             step = PAPI_ENUM_EVENTS) {
            visit_if_countable(code, visit, context);
            visit_masks(code, visit, context);
        }
    }
    return NULL;
}
