#include "cuda/cupti/counters/metrics.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/basics.h"
#include "cuda/cupti/session.h"

static struct {
    TIM_POINTER_TO(cuptiProfilerHostInitialize);
    TIM_POINTER_TO(cuptiProfilerHostDeinitialize);
    TIM_POINTER_TO(cuptiProfilerHostGetSupportedChips);
    TIM_POINTER_TO(cuptiProfilerHostGetBaseMetrics);
    TIM_POINTER_TO(cuptiProfilerHostGetMetricProperties);
    TIM_POINTER_TO(cuptiProfilerHostConfigAddMetrics);
    TIM_POINTER_TO(cuptiProfilerHostGetConfigImageSize);
    TIM_POINTER_TO(cuptiProfilerHostGetConfigImage);
    TIM_POINTER_TO(cuptiProfilerHostEvaluateToGpuValues);
} cupti;

static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiProfilerHostInitialize),
                TIM_NEEDED(cupti, cuptiProfilerHostDeinitialize),
                TIM_NEEDED(cupti, cuptiProfilerHostGetSupportedChips),
                TIM_NEEDED(cupti, cuptiProfilerHostGetBaseMetrics),
                TIM_NEEDED(cupti, cuptiProfilerHostGetMetricProperties),
                TIM_NEEDED(cupti, cuptiProfilerHostConfigAddMetrics),
                TIM_NEEDED(cupti, cuptiProfilerHostGetConfigImageSize),
                TIM_NEEDED(cupti, cuptiProfilerHostGetConfigImage),
                TIM_NEEDED(cupti, cuptiProfilerHostEvaluateToGpuValues)),
};

static const char *const usual_suffixes[] = {
    [CUPTI_METRIC_TYPE_COUNTER] = ".sum",
    [CUPTI_METRIC_TYPE_RATIO] = ".ratio",
    [CUPTI_METRIC_TYPE_THROUGHPUT] = ".avg.pct_of_peak_sustained_elapsed",
};

#define METRIC_TYPES TIM_COUNT_OF(usual_suffixes)

typedef CUpti_Profiler_Host_GetMetricProperties_Params properties;

static CUptiResult list_chips(CUpti_Profiler_Host_GetSupportedChips_Params *chips)
{
    *chips = TIM_PARAMETERS(CUpti_Profiler_Host_GetSupportedChips_Params, .numChips = 0);
    return cupti.cuptiProfilerHostGetSupportedChips(chips);
}

/* CUPTI asks for this library by its name alone, though their folder may be on no search path. It
 * also asks for RTLD_DEEPBIND, at which a sanitizer ends the process. */
static const char *load_catalogue(void)
{
    Dl_info found;
    if (!dladdr((void *) cupti.cuptiProfilerHostInitialize, &found) ||
        !strchr(found.dli_fname, '/'))
        return NULL;
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s/libnvperf_host.so",
             (int) (strrchr(found.dli_fname, '/') - found.dli_fname), found.dli_fname);
    if (access(file, F_OK) != 0)
        return NULL;
    bool is_sanitized = dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init");
    if (!is_sanitized)
        dlopen(file, RTLD_LAZY | RTLD_NODELETE | RTLD_DEEPBIND);
    dlerror();
    return is_sanitized ? "CUPTI's profilers do not load under a sanitizer; build without it"
                        : NULL;
}

const char *tim_metrics_obstacle(void)
{
    const char *problem = tim_bind(&binding);
    if (problem || (problem = load_catalogue()))
        return problem;
    CUpti_Profiler_Host_GetSupportedChips_Params chips;
    if (list_chips(&chips) == CUPTI_SUCCESS)
        return NULL;
    return "CUPTI cannot load its metrics; add the folder of libnvperf_host.so to LD_LIBRARY_PATH";
}

static CUptiResult open_host(const struct tim_chip *chip, CUpti_Profiler_Host_Object **host)
{
    CUpti_Profiler_Host_Initialize_Params call = TIM_PARAMETERS(
        CUpti_Profiler_Host_Initialize_Params, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip->name, .pCounterAvailabilityImage = chip->availability);
    CUptiResult result = cupti.cuptiProfilerHostInitialize(&call);
    *host = result == CUPTI_SUCCESS ? call.pHostObject : NULL;
    return result;
}

static void close_host(CUpti_Profiler_Host_Object *host)
{
    if (host)
        cupti.cuptiProfilerHostDeinitialize(
            &TIM_PARAMETERS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host));
}

/* CUDA 12 describes no name that lacks its suffix. */
static bool describe(CUpti_Profiler_Host_Object *host, const char *name, const char *suffix,
                     properties *found)
{
    char whole[TIM_EVENT_NAME_SIZE];
    *found = TIM_PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, .pHostObject = host,
                            .pMetricName = whole);
    return (size_t) snprintf(whole, sizeof whole, "%s%s", name, suffix) < sizeof whole &&
           cupti.cuptiProfilerHostGetMetricProperties(found) == CUPTI_SUCCESS;
}

/* After one failure the host object refuses every metric, so each is first tried on its own. */
static CUptiResult add(CUpti_Profiler_Host_Object *host, const char **names, size_t count)
{
    return cupti.cuptiProfilerHostConfigAddMetrics(
        &TIM_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                        .ppMetricNames = names, .numMetrics = count));
}

static bool look_up(CUpti_Profiler_Host_Object *host, char *name, char *unit)
{
    bool is_whole = strchr(name, '.');
    for (size_t type = 0; type < (is_whole ? 1 : METRIC_TYPES); type++) {
        const char *suffix = is_whole ? "" : usual_suffixes[type];
        properties found;
        if (!describe(host, name, suffix, &found) || (!is_whole && found.metricType != type))
            continue;
        stpcpy(name + strlen(name), suffix);
        snprintf(unit, TIM_UNIT_SIZE, "%s", found.pDimUnit ? found.pDimUnit : "");
        return add(host, &(const char *){ name }, 1) == CUPTI_SUCCESS;
    }
    return false;
}

bool tim_metric_look_up(char name[TIM_EVENT_NAME_SIZE], char unit[TIM_UNIT_SIZE])
{
    CUpti_Profiler_Host_GetSupportedChips_Params chips;
    if (list_chips(&chips) != CUPTI_SUCCESS)
        return false;
    bool is_found = false;
    for (size_t i = 0; !is_found && i < chips.numChips; i++) {
        /* Volta's are listed, but the profilers refuse them, and one leaks a megabyte at that. */
        if (strncmp(chips.ppChipNames[i], "GV", 2) == 0)
            continue;
        CUpti_Profiler_Host_Object *host;
        open_host(&(struct tim_chip){ .name = chips.ppChipNames[i] }, &host);
        is_found = host && look_up(host, name, unit);
        close_host(host);
    }
    return is_found;
}

bool tim_chip_has_metric(const struct tim_chip *chip, const char *name)
{
    CUpti_Profiler_Host_Object *host;
    bool has = open_host(chip, &host) == CUPTI_SUCCESS && add(host, &name, 1) == CUPTI_SUCCESS;
    close_host(host);
    return has;
}

CUptiResult tim_chip_visit_metrics(const struct tim_chip *chip, timemory_metric_visitor visit,
                                   void *context)
{
    CUpti_Profiler_Host_Object *host;
    CUptiResult result = open_host(chip, &host);
    for (unsigned type = 0; result == CUPTI_SUCCESS && type < METRIC_TYPES; type++) {
        CUpti_Profiler_Host_GetBaseMetrics_Params all = TIM_PARAMETERS(
            CUpti_Profiler_Host_GetBaseMetrics_Params, .pHostObject = host, .metricType = type);
        result = cupti.cuptiProfilerHostGetBaseMetrics(&all);
        for (size_t i = 0; result == CUPTI_SUCCESS && i < all.numMetrics; i++) {
            properties found;
            if (describe(host, all.ppMetricNames[i], usual_suffixes[type], &found))
                visit(context, all.ppMetricNames[i], found.pDescription ? found.pDescription : "");
        }
    }
    close_host(host);
    return result;
}

CUptiResult tim_metric_plan_open(struct tim_metric_plan *plan, const struct tim_chip *chip)
{
    return open_host(chip, &plan->host);
}

CUptiResult tim_metric_plan_make(struct tim_metric_plan *plan)
{
    CUptiResult result = add(plan->host, plan->names, plan->count);
    if (result != CUPTI_SUCCESS)
        return result;
    CUpti_Profiler_Host_GetConfigImageSize_Params size =
        TIM_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = plan->host);
    if ((result = cupti.cuptiProfilerHostGetConfigImageSize(&size)))
        return result;
    plan->image_size = size.configImageSize;
    if (!(plan->image = calloc(plan->image_size, 1)))
        return CUPTI_ERROR_OUT_OF_MEMORY;
    return cupti.cuptiProfilerHostGetConfigImage(
        &TIM_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = plan->host,
                        .configImageSize = plan->image_size, .pConfigImage = plan->image));
}

CUptiResult tim_metric_plan_evaluate(const struct tim_metric_plan *plan, const uint8_t *data,
                                     size_t size, size_t range, double *numbers)
{
    return cupti.cuptiProfilerHostEvaluateToGpuValues(&TIM_PARAMETERS(
        CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = plan->host,
        .pCounterDataImage = data, .counterDataImageSize = size, .rangeIndex = range,
        .ppMetricNames = plan->names, .numMetrics = plan->count, .pMetricValues = numbers));
}

void tim_metric_plan_free(struct tim_metric_plan *plan)
{
    close_host(plan->host);
    free(plan->image);
    *plan = (struct tim_metric_plan){ 0 };
}
