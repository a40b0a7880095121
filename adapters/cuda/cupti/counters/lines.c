#include "cuda/cupti/counters/lines.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/cupti/session.h"

#define UNKNOWN "(unknown line)"

static struct {
    TIM_POINTER_TO(cuptiGetCubinCrc);
    TIM_POINTER_TO(cuptiGetSassToSourceCorrelation);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiGetCubinCrc),
                TIM_NEEDED(cupti, cuptiGetSassToSourceCorrelation)),
};

/* Never freed, so no lock is needed: modules load while the driver holds its own. */
static struct module {
    struct module *next;
    uint64_t checksum;
    size_t size;
    char image[];
} * modules;

struct instruction {
    struct {
        uint64_t module, function, offset;
    } key;
    char *line;
};

static const struct module *find_module(uint64_t checksum)
{
    const struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
    while (module && module->checksum != checksum)
        module = module->next;
    return module;
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name)
{
    (void) name;
    return domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED;
}

static void keep_module(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void) domain, (void) id;
    const CUpti_ModuleResourceData *loaded =
        ((const CUpti_ResourceData *) data)->resourceDescriptor;
    CUpti_GetCubinCrcParams sum = { CUpti_GetCubinCrcParamsSize, loaded->cubinSize,
                                    .cubin = loaded->pCubin };
    if (cupti.cuptiGetCubinCrc(&sum) != CUPTI_SUCCESS || find_module(sum.cubinCrc))
        return;
    timemory_gotcha_suppress(true);
    struct module *module = malloc(sizeof *module + loaded->cubinSize);
    timemory_gotcha_suppress(false);
    if (!module)
        return;
    *module = (struct module){ NULL, sum.cubinCrc, loaded->cubinSize };
    memcpy(module->image, loaded->pCubin, module->size);
    while (!__atomic_compare_exchange_n(&modules, &module->next, module, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

const char *tim_lines_watch_modules(void)
{
    static struct tim_cupti_listener listener = { wants, .call = keep_module };

    const char *problem = tim_bind(&binding);
    return problem ? problem : tim_cupti_listen(&listener);
}

static char *look_up(const CUpti_PCSamplingPCData *sample)
{
    const struct module *module = find_module(sample->cubinCrc);
    if (!module || !sample->functionName)
        return NULL;
    CUpti_GetSassToSourceCorrelationParams source = { CUpti_GetSassToSourceCorrelationParamsSize,
                                                      module->image, sample->functionName,
                                                      module->size, .pcOffset = sample->pcOffset };
    if (cupti.cuptiGetSassToSourceCorrelation(&source) != CUPTI_SUCCESS)
        return NULL;
    char *line;
    if (!source.fileName || !source.lineNumber ||
        asprintf(&line, "%s:%u", source.fileName, source.lineNumber) < 0)
        line = NULL;
    free(source.fileName);
    free(source.dirName);
    return line;
}

static int compare(const void *first, const void *second)
{
    return memcmp(first, second, sizeof((struct instruction *) NULL)->key);
}

const char *tim_line_of(const CUpti_PCSamplingPCData *sample)
{
    static void *known; /* CUPTI reads the whole module for each question */

    struct instruction wanted = { .key = { sample->cubinCrc, sample->functionIndex,
                                           sample->pcOffset } };
    struct instruction **found = tfind(&wanted, &known, compare);
    if (!found) {
        struct instruction *copy = malloc(sizeof *copy);
        if (!copy || !(found = tsearch(memcpy(copy, &wanted, sizeof wanted), &known, compare))) {
            free(copy);
            return UNKNOWN;
        }
        copy->line = look_up(sample);
    }
    return (*found)->line ? (*found)->line : UNKNOWN;
}
