/* CUPTI's sampler, with a cycle to the nanosecond. A kernel is sampled if it ends while the sampler
 * runs, which never waits for one. At the shortest period an eighth as many samples are dropped,
 * and at the next the buffer overflows. With SIM_LATE_SAMPLES, the first call after a stop only
 * fills the buffer that was configured. */
#include <cupti_pcsampling.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "counted.h"
#include "cupti_shared.h"

#define CALL(type) SIM_PROFILER_CALL(given->size, CUpti_PCSampling##type##ParamsSize, given->pPriv)
#define CALL_ENABLED(type) \
    CALL(type);            \
    SIM_REQUIRE(given->ctx && given->ctx == sampler.context)
#define STALLED "smsp__pcsamp_warps_issue_stalled_"
#define INDEX_OF(reason) (100 + 3 * (uint32_t) (reason))
#define MOST_RECORDS 1024

enum reason {
    TOTAL,
    SELECTED,
    MEMORY,
    MEMORY_IDLE,
    WAIT,
    NOVEL,
    REASONS
};

static const char *const reason_names[REASONS] = {
    "smsp__pcsamp_sample_count",          STALLED "selected", STALLED "long_scoreboard",
    STALLED "long_scoreboard_not_issued", STALLED "wait",     STALLED "novel",
};

static struct {
    CUcontext context;
    uint32_t period;
    bool has_control, is_serialized, is_started, is_late;
    CUpti_PCSamplingData *given;
    struct record {
        const char *kernel;
        uint64_t offset;
        uint32_t samples[REASONS];
    } records[MOST_RECORDS];
    size_t count;
    uint64_t dropped;
} sampler;
static uint64_t checksum;

static uint32_t *samples_at(const char *kernel, uint64_t offset, uint32_t amount)
{
    struct record *record = sampler.records;
    while (record < sampler.records + sampler.count &&
           (record->kernel != kernel || record->offset != offset))
        record++;
    if (record == sampler.records + sampler.count) {
        SIM_REQUIRE(sampler.count++ < MOST_RECORDS);
        *record = (struct record){ kernel, .offset = offset };
    }
    record->samples[TOTAL] += amount;
    return record->samples;
}

static void sample(const struct sim_work *work)
{
    if (!sampler.is_started || work->context != sampler.context || work->kind != SIM_KERNEL ||
        (sampler.is_serialized && work->graph_id))
        return;
    if (sampler.is_serialized && sampler.count > 0)
        sim_forbid("serialized samples are not fetched after each kernel");
    uint32_t quarter = (uint32_t) (work->ns >> sampler.period) / 4;
    bool copies = work->notes[SIM_BYTES_COPIED] > 0;
    samples_at(work->name, 0, quarter)[SELECTED] += quarter;
    samples_at(work->name, 16, 2 * quarter)[copies ? MEMORY : WAIT] += 2 * quarter;
    samples_at(work->name, 16, 0)[MEMORY_IDLE] += copies ? quarter : 0;
    samples_at(work->name, 32, quarter)[NOVEL] += quarter;
    sampler.dropped += sampler.period == 5 ? quarter / 2 : 0;
}

static void load_module(CUcontext context)
{
    static char image[1 << 16];
    FILE *file = getenv("SIM_CUBIN") ? fopen(getenv("SIM_CUBIN"), "re") : NULL;
    if (!file)
        return;
    CUpti_ModuleResourceData module = { 1, fread(image, 1, sizeof image, file), image };
    fclose(file);
    CUpti_GetCubinCrcParams sum = { CUpti_GetCubinCrcParamsSize, module.cubinSize, .cubin = image };
    SIM_REQUIRE(cuptiGetCubinCrc(&sum) == CUPTI_SUCCESS);
    checksum = sum.cubinCrc;
    sim_cupti_tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                   &(CUpti_ResourceData){ context, .resourceDescriptor = &module });
    memset(image, 0, sizeof image);
}

__attribute__((constructor)) static void observe(void)
{
    static struct sim_observer observer = { .context_created = load_module, .finished = sample };
    sim_observe(&observer);
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams *given)
{
    CALL(Enable);
    sim_claim_counters(given->ctx);
    sim_lock();
    memset(&sampler, 0, sizeof sampler);
    sampler.context = given->ctx;
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams *given)
{
    CALL_ENABLED(Disable);
    sim_release_counters(given->ctx);
    sim_lock();
    sampler.context = NULL;
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams *given)
{
    CALL_ENABLED(GetNumStallReasons);
    *given->numStallReasons = REASONS;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams *given)
{
    CALL_ENABLED(GetStallReasons);
    SIM_REQUIRE(given->numStallReasons == REASONS);
    for (int reason = 0; reason < REASONS; reason++) {
        given->stallReasonIndex[reason] = INDEX_OF(reason);
        memset(given->stallReasons[reason], 0, CUPTI_STALL_REASON_STRING_SIZE);
        stpcpy(given->stallReasons[reason],
               getenv("SIM_STRANGE_REASONS") ? "strange" : reason_names[reason]);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams *given)
{
    CALL_ENABLED(ConfigurationInfo);
    for (size_t i = 0; i < given->numAttributes; i++) {
        CUpti_PCSamplingConfigurationInfo *one = &given->pPCSamplingConfigurationInfo[i];
        switch (one->attributeType) {
        case CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD:
            sampler.period = one->attributeData.samplingPeriodData.samplingPeriod;
            SIM_REQUIRE(sampler.period >= 5 && sampler.period <= 31);
            break;
        case CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE:
            sampler.is_serialized = one->attributeData.collectionModeData.collectionMode ==
                                    CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED;
            break;
        case CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL:
            sampler.has_control =
                one->attributeData.enableStartStopControlData.enableStartStopControl;
            break;
        case CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER:
            sampler.given = one->attributeData.samplingDataBufferData.samplingDataBuffer;
            SIM_REQUIRE(sampler.given->size == sizeof *sampler.given);
            break;
        default:
            SIM_REQUIRE(one->attributeType ==
                            CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON &&
                        one->attributeData.stallReasonData.stallReasonCount == REASONS);
        }
    }
    return CUPTI_SUCCESS;
}

static CUptiResult set_started(bool is_started)
{
    sim_lock();
    SIM_REQUIRE(sampler.has_control && sampler.given && sampler.is_started != is_started);
    if (is_started && sampler.count + sampler.given->totalNumPcs > 0)
        sim_forbid("the samples of a range are not fetched at its end");
    sampler.is_started = is_started;
    sampler.is_late = !is_started && getenv("SIM_LATE_SAMPLES");
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams *given)
{
    CALL_ENABLED(Start);
    return set_started(true);
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams *given)
{
    CALL_ENABLED(Stop);
    return set_started(false);
}

static void hand_over(const struct record *record, CUpti_PCSamplingPCData *to)
{
    to->cubinCrc = checksum;
    to->pcOffset = record->offset;
    to->functionName = (char *) record->kernel;
    to->functionIndex = (uint32_t) (uintptr_t) record->kernel;
    to->stallReasonCount = 0;
    for (int reason = 0; reason < REASONS; reason++)
        if (record->samples[reason])
            to->stallReason[to->stallReasonCount++] =
                (CUpti_PCSamplingStallReason){ INDEX_OF(reason), record->samples[reason] };
}

static void fill(CUpti_PCSamplingData *data)
{
    while (data->totalNumPcs < data->collectNumPcs && sampler.count > 0)
        hand_over(&sampler.records[--sampler.count], &data->pPcData[data->totalNumPcs++]);
}

static void move_records(CUpti_PCSamplingData *from, CUpti_PCSamplingData *to)
{
    for (to->totalNumPcs = 0; to->totalNumPcs < to->collectNumPcs && from->totalNumPcs > 0;) {
        CUpti_PCSamplingPCData record = from->pPcData[--from->totalNumPcs];
        record.stallReason = memcpy(to->pPcData[to->totalNumPcs].stallReason, record.stallReason,
                                    record.stallReasonCount * sizeof *record.stallReason);
        to->pPcData[to->totalNumPcs++] = record;
    }
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams *given)
{
    CALL_ENABLED(GetData);
    CUpti_PCSamplingData *data = given->pcSamplingData;
    SIM_REQUIRE(data->size == sizeof *data);
    if ((data->hardwareBufferFull = sampler.period == 6))
        return CUPTI_ERROR_OUT_OF_MEMORY;
    sim_lock();
    move_records(sampler.given, data);
    fill(sampler.is_late ? sampler.given : data);
    sampler.is_late = false;
    data->remainingNumPcs = sampler.given->remainingNumPcs = sampler.count;
    data->droppedSamples = sampler.dropped;
    sampler.dropped = 0;
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams *given)
{
    return SIM_REAL(cuptiGetCubinCrc)(given);
}

CUptiResult cuptiGetSassToSourceCorrelation(CUpti_GetSassToSourceCorrelationParams *given)
{
    return SIM_REAL(cuptiGetSassToSourceCorrelation)(given);
}
