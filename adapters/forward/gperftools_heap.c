#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/binding.h"
#include "common/switch.h"

#define REMEDY "start it with LD_PRELOAD=libtcmalloc.so.4, or link it with -ltcmalloc"
#define IS_OWNED 1

static struct {
    void (*HeapProfilerStart)(const char *prefix);
    void (*HeapProfilerDump)(const char *reason);
    void (*HeapProfilerStop)(void);
    int (*IsHeapProfilerRunning)(void);
    int (*MallocExtension_GetOwnership)(const void *block);
} gperf;

static struct tim_binding binding = {
    .system = "gperftools' heap profiler",
    .files = "libtcmalloc.so.4:libtcmalloc_and_profiler.so.4",
    .only_if_loaded = true,
    .remedy = REMEDY,
    TIM_SYMBOLS(TIM_NEEDED(gperf, HeapProfilerStart), TIM_NEEDED(gperf, HeapProfilerDump),
                TIM_NEEDED(gperf, HeapProfilerStop), TIM_NEEDED(gperf, IsHeapProfilerRunning),
                TIM_NEEDED(gperf, MallocExtension_GetOwnership)),
};

static const char *unavailable(void)
{
    const char *reason = tim_bind(&binding);
    if (reason)
        return reason;
    void *block = calloc(1, 1);
    bool is_the_allocator = gperf.MallocExtension_GetOwnership(block) == IS_OWNED;
    free(block);
    return is_the_allocator ? NULL
                            : "tcmalloc is not the program's allocator, so gperftools would record "
                              "nothing; " REMEDY;
}

static bool turn_on(void)
{
    static char prefix[PATH_MAX];
    const struct timemory_unstable *recorder = tim_recorder();
    if (gperf.IsHeapProfilerRunning()) {
        recorder->warn("gperftools' heap profiler is running already, and is left alone");
        return false;
    }
    int error = -recorder->output_path(prefix, "gperftools_heap_profiler", ".dat");
    if (error)
        recorder->warn("cannot write gperftools' heap profile: %s", strerror(error));
    else
        gperf.HeapProfilerStart(prefix);
    return !error;
}

static void turn_off(void)
{
    gperf.HeapProfilerDump("end of region");
    gperf.HeapProfilerStop();
}

static struct tim_switch profiling = TIM_SWITCH(turn_on, turn_off, .is_per_process = true);

/* Inside the CPU profiler, whose tables would be in the profile. */
const struct timemory_adapted tim_gperftools_heap_profiler = {
    .component = { .name = "gperftools_heap_profiler",
                   .unavailable = unavailable,
                   TIM_SWITCHES(profiling, TIM_OUTERMOST - 1) },
};
