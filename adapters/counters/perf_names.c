#include "counters/perf_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/basics.h"
#include "counters/perf_sysfs.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

const char tim_perf_unknown[] = "no event has this name; 'timemory avail -H' lists them";

static const struct generic {
    const char *name;
    const char *synonym;
    unsigned type;
    unsigned config;
    const char *summary;
} generics[] = {
    { "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Cycles of the core" },
    { "instructions", "", HARDWARE(INSTRUCTIONS), "Retired instructions" },
    { "cache-references", "", HARDWARE(CACHE_REFERENCES), "Accesses, usually of the last cache" },
    { "cache-misses", "", HARDWARE(CACHE_MISSES), "Misses, usually of the last cache" },
    { "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Retired branches" },
    { "branch-misses", "", HARDWARE(BRANCH_MISSES), "Mispredicted branches" },
    { "bus-cycles", "", HARDWARE(BUS_CYCLES), "Cycles of the bus" },
    { "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
      "Cycles stalled during issue" },
    { "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
      "Cycles stalled during retirement" },
    { "ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal frequency" },
    { "cpu-clock", "", SOFTWARE(CPU_CLOCK), "Time on a processor, by that processor's clock" },
    { "task-clock", "", SOFTWARE(TASK_CLOCK), "Time on a processor" },
    { "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults" },
    { "minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), "Page faults without I/O" },
    { "major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), "Page faults with I/O" },
    { "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Context switches" },
    { "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another processor" },
    { "alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses that trapped" },
    { "emulation-faults", "", SOFTWARE(EMULATION_FAULTS), "Instructions that were emulated" },
};

/* In the order of enum perf_hw_cache_id, and of its operations and their two results. */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
                                      "iTLB",      "branch",    "node" };
static const char *const accesses[] = { "loads",        "load-misses", "stores",
                                        "store-misses", "prefetches",  "prefetch-misses" };

#define CACHE_EVENTS (TIM_COUNT_OF(caches) * TIM_COUNT_OF(accesses))

/* Returns its `config`. */
static unsigned name_cache_event(unsigned index, char name[TIM_EVENT_NAME_SIZE])
{
    unsigned cache = index / TIM_COUNT_OF(accesses), access = index % TIM_COUNT_OF(accesses);
    snprintf(name, TIM_EVENT_NAME_SIZE, "%s-%s", caches[cache], accesses[access]);
    return cache | access / 2 << 8 | access % 2 << 16;
}

static bool parse_generic(const char *name, struct perf_event_attr *attr)
{
    for (const struct generic *it = generics; *name && it < generics + TIM_COUNT_OF(generics);
         it++) {
        if (strcasecmp(name, it->name) == 0 || strcasecmp(name, it->synonym) == 0) {
            attr->type = it->type;
            attr->config = it->config;
            return true;
        }
    }
    for (unsigned i = 0; i < CACHE_EVENTS; i++) {
        char known[TIM_EVENT_NAME_SIZE];
        unsigned config = name_cache_event(i, known);
        if (strcasecmp(name, known) == 0) {
            attr->type = PERF_TYPE_HW_CACHE;
            attr->config = config;
            return true;
        }
    }
    return false;
}

static bool parse_raw(const char *name, struct perf_event_attr *attr)
{
    if (*name != 'r')
        return false;
    const char *digits = name + (strncmp(name, "r0x", 3) == 0 ? 3 : 1);
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (count == 0 || count > 16 || digits[count])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(digits, NULL, 16);
    return true;
}

static const char *apply_modifiers(const char *letters, struct tim_perf_event *event)
{
    if (letters[strspn(letters, "ukh")])
        return "the modifiers are u for user mode, k for the kernel and h for the hypervisor";
    if (*letters) {
        event->has_modes = true;
        event->attr.exclude_user = !strchr(letters, 'u');
        event->attr.exclude_kernel = !strchr(letters, 'k');
        event->attr.exclude_hv = !strchr(letters, 'h');
    }
    return NULL;
}

const char *tim_perf_parse(const char *name, struct tim_perf_event *event)
{
    *event = (struct tim_perf_event){ .attr.size = PERF_ATTR_SIZE_VER1, .scale = 1 };
    snprintf(event->name, sizeof event->name, "%s", name);
    char copy[TIM_EVENT_NAME_SIZE], *rest = memcpy(copy, event->name, sizeof copy);
    if (strstr(copy, "::"))
        return tim_perf_unknown;

    const char *problem = NULL;
    if (strchr(copy, '/')) {
        const char *unit = strsep(&rest, "/");
        char *terms = strsep(&rest, "/");
        if (!rest)
            return "its terms do not end; write it as in cpu/event=0x3c,umask=0/";
        problem = tim_perf_sysfs_parse(unit, terms, event);
        rest += *rest == ':';
    } else {
        const char *stem = strsep(&rest, ":");
        if (!parse_generic(stem, &event->attr) && !parse_raw(stem, &event->attr))
            problem = tim_perf_sysfs_find(stem, event);
    }
    return problem || !rest ? problem : apply_modifiers(rest, event);
}

void tim_perf_visit_names(tim_perf_visitor visit, void *context)
{
    for (size_t i = 0; i < TIM_COUNT_OF(generics); i++)
        visit(context, generics[i].name, generics[i].summary);
    for (unsigned i = 0; i < CACHE_EVENTS; i++) {
        char name[TIM_EVENT_NAME_SIZE];
        name_cache_event(i, name);
        visit(context, name, "Generic cache event");
    }
    tim_perf_sysfs_visit(visit, context);
}
