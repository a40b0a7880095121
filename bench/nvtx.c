/* What an NVTX range costs as a region, beside a region of our own. */
#include <nvtx3/nvToolsExt.h>

#include <timemory/timemory.h>

#include "measure.h"

#define ROUNDS 50
#define LAPS 20000

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t attributes = { .version = NVTX_VERSION,
                                            .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                            .messageType = NVTX_MESSAGE_TYPE_REGISTERED };

static void region(void)
{
    timemory_push_region("region");
    timemory_pop_region("region");
}

static void pushed(void)
{
    nvtxRangePushA("pushed");
    nvtxRangePop();
}

static void in_domain(void)
{
    nvtxDomainRangePushEx(domain, &attributes);
    nvtxDomainRangePop(domain);
}

static void started(void)
{
    nvtxRangeEnd(nvtxRangeStartA("started"));
}

static void measure(const char *title, void (*lap)(void))
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        for (int i = 0; i < LAPS; i++)
            lap();
        keep_best(&best, seconds_now() - start);
    }
    printf("  %-26s %5.0f ns\n", title, best / LAPS * 1e9);
}

int main(int argc, char **argv)
{
    timemory_setting_set("NVTX", "on");
    timemory_setting_set("AUTO_OUTPUT", "off");
    timemory_setting_set("FILE_OUTPUT", "off");
    timemory_init_library(argc, argv);
    if (!(domain = nvtxDomainCreateA("domain"))) {
        fputs("NVTX has not loaded timemory\n", stderr);
        return 1;
    }
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    puts("NVTX ranges");
    measure("a region, for comparison", region);
    measure("push and pop", pushed);
    measure("the same in a domain", in_domain);
    measure("start and end", started);
    return 0;
}
