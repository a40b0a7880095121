/* GCC's libgomp has no OMPT, so its entry points are wrapped. All their arguments are integers or
 * pointers. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/gotcha.h>

#include "../common/basics.h"
#include "../common/callee.h"
#include "openmp.h"

#define PARAMETERS                                                                             \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, \
        uintptr_t h
#define REST d, e, f, g, h

typedef uintptr_t any_function(PARAMETERS);

static const struct entry {
    const char *symbol; /* with a last * for any ending */
    const char *wait;   /* NULL for a parallel region: (body, data, threads, ...) */
} entries[] = {
    { "GOMP_parallel", NULL },
    { "GOMP_parallel_reductions", NULL },
    { "GOMP_parallel_sections", NULL },
    { "GOMP_parallel_loop_*", NULL },
    { "GOMP_barrier*", TIM_BARRIER },
    { "GOMP_loop_end", TIM_BARRIER },
    { "GOMP_loop_end_cancel", TIM_BARRIER },
    { "GOMP_sections_end", TIM_BARRIER },
    { "GOMP_sections_end_cancel", TIM_BARRIER },
    { "GOMP_single_copy_start", TIM_BARRIER },
    { "GOMP_taskwait*", TIM_TASKWAIT },
    { "GOMP_taskgroup_end", TIM_TASKGROUP },
    { "GOMP_critical_start", TIM_MUTEX(critical) },
    { "GOMP_critical_name_start", TIM_MUTEX(critical) },
    { "GOMP_atomic_start", TIM_MUTEX(atomic) },
    { "GOMP_ordered_start", TIM_MUTEX(ordered) },
    { "omp_set_lock*", TIM_MUTEX(lock) },
    { "omp_set_nest_lock*", TIM_MUTEX(lock) },
};

/* One definition of an entry point. Python's packages may each bring their own libgomp. */
struct definition {
    const struct entry *entry;
    bool is_libgomp;
    int (*thread_number)(void);
    int (*most_threads)(void);
};

struct region {
    uintptr_t reductions; /* GOMP_parallel_reductions reads the first word of the data */
    void (*body)(uintptr_t data);
    uintptr_t data;
    const struct definition *definition;
    struct tim_team team;
};

static const struct entry *find(const char *symbol)
{
    /* These are from before GCC 4.9, and leave the region to their caller. */
    if (tim_starts_with(symbol, "GOMP_parallel") && strstr(symbol, "_start"))
        return NULL;
    for (const struct entry *entry = entries; entry < entries + TIM_COUNT_OF(entries); entry++) {
        size_t length = strcspn(entry->symbol, "*");
        if (strncmp(symbol, entry->symbol, length) == 0 &&
            (entry->symbol[length] || !symbol[length]))
            return entry;
    }
    return NULL;
}

static bool matches(const char *symbol)
{
    return (*symbol == 'G' || *symbol == 'o') && find(symbol);
}

/* LLVM's and Intel's runtimes have these entry points too, and report them through OMPT. */
static struct definition *define(const struct timemory_wrapped *wrapped)
{
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    struct definition *definition = tim_needed(calloc(1, sizeof *definition));
    void *library = tim_library_called(wrapped, "omp_get_thread_num");
    if (definition && library && !dlsym(library, "__kmpc_fork_call") &&
        (*(void **) &definition->thread_number = dlsym(library, "omp_get_thread_num")) &&
        (*(void **) &definition->most_threads = dlsym(library, "omp_get_max_threads")))
        definition->is_libgomp = true;
    if (definition)
        definition->entry = find(wrapped->symbol);
    dlerror();
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return definition;
}

static void run_member(struct region *region)
{
    unsigned number = (unsigned) region->definition->thread_number();
    struct timemory_bundle task;
    tim_team_join(&region->team, number, &task);
    region->body(region->data);
    tim_team_arrive(&region->team, number, &task);
}

static uintptr_t wrap(PARAMETERS);

static struct timemory_wrapper wrapper = { .matches = matches, .function = (void (*)(void)) wrap };

/* The stack has to be read beyond the arguments of most functions. */
__attribute__((no_sanitize("address"))) static uintptr_t wrap(PARAMETERS)
{
    struct timemory_wrapped wrapped = tim_recorder->take_call(&wrapper);
    any_function *original = (any_function *) wrapped.original;
    struct definition *definition = __atomic_load_n(wrapped.note, __ATOMIC_ACQUIRE);
    if (!definition) {
        definition = define(&wrapped);
        __atomic_store_n(wrapped.note, definition, __ATOMIC_RELEASE);
    }
    const struct entry *entry = definition ? definition->entry : NULL;
    struct tim_place body = { .code = (const void *) a };
    if (entry && !entry->wait && !definition->is_libgomp)
        tim_next_region = body;
    if (!entry || !definition->is_libgomp || wrapped.is_suppressed)
        return original(a, b, c, REST);
    if (entry->wait) {
        struct timemory_bundle wait;
        tim_begin(&wait, entry->wait);
        uintptr_t result = original(a, b, c, REST);
        timemory_bundle_end(&wait);
        return result;
    }
    struct region region = { .body = (void (*)(uintptr_t)) a, .data = b, .definition = definition };
    unsigned threads = (unsigned) c ? (unsigned) c : (unsigned) definition->most_threads();
    if (!tim_is_measuring() || !tim_team_begin(&region.team, tim_label_of_region(body), threads))
        return original(a, b, c, REST);
    if (strcmp(entry->symbol, "GOMP_parallel_reductions") == 0)
        region.reductions = *(const uintptr_t *) b;
    uintptr_t result = original((uintptr_t) run_member, (uintptr_t) &region, c, REST);
    tim_team_end(&region.team);
    return result;
}

void tim_gomp_wrap(void)
{
    tim_recorder->wrap(&wrapper);
}
