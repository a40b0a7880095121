#include "common/range.h"
#include "cuda/driver.h"

#include <nvtx3/nvToolsExt.h>

static struct {
    TIM_POINTER_TO(cuCtxGetCurrent);
    TIM_POINTER_TO(cuThreadExchangeStreamCaptureMode);
    TIM_POINTER_TO(cuStreamIsCapturing);
    TIM_POINTER_TO(cuEventCreate);
    TIM_POINTER_TO(cuEventRecord);
    TIM_POINTER_TO(cuEventSynchronize);
    TIM_POINTER_TO(cuEventDestroy);
} driver;

static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuCtxGetCurrent),
                TIM_NEEDED(driver, cuThreadExchangeStreamCaptureMode),
                TIM_NEEDED(driver, cuStreamIsCapturing), TIM_NEEDED(driver, cuEventCreate),
                TIM_NEEDED(driver, cuEventRecord), TIM_NEEDED(driver, cuEventSynchronize),
                TIM_NEEDED(driver, cuEventDestroy)),
};

static bool has_driver;

static const char *prepare(struct timemory_component *component)
{
    (void) component;
    const char *tool = getenv(TIMEMORY_NVTX_VARIABLE);
    if (tool && strcmp(basename(tool), TIMEMORY_NVTX_TOOL) == 0)
        return "NVTX's tool is timemory itself (--nvtx), which has these regions already";
    nvtxInitialize(NULL); /* so that TIMEMORY_NVTX cannot lead our ranges back to us later */
    has_driver = !tim_bind(&binding);
    return NULL;
}

/* Synchronizing the context would ruin any capture of a graph in it, and CUDA cannot say whether
 * there is one. An event in the legacy stream follows all work but that of non-blocking streams,
 * and for the others the driver does say. */
static void wait_for_blocking_streams(void)
{
    CUcontext context = NULL;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (driver.cuCtxGetCurrent(&context) != CUDA_SUCCESS || !context ||
        driver.cuThreadExchangeStreamCaptureMode(&mode) != CUDA_SUCCESS)
        return;
    CUstreamCaptureStatus status;
    CUevent event;
    if (driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS) {
        if (driver.cuStreamIsCapturing(CU_STREAM_LEGACY, &status) == CUDA_SUCCESS &&
            status == CU_STREAM_CAPTURE_STATUS_NONE &&
            driver.cuEventRecord(event, CU_STREAM_LEGACY) == CUDA_SUCCESS)
            driver.cuEventSynchronize(event);
        driver.cuEventDestroy(event);
    }
    driver.cuThreadExchangeStreamCaptureMode(&mode);
}

static void begin(struct tim_range *range)
{
    range->number = nvtxRangeStartEx(&(nvtxEventAttributes_t){
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = range->text,
    });
}

static void end(struct tim_range *range)
{
    nvtxRangeEnd(range->number);
}

static struct tim_tool tool = { .name = "NVTX", .order = TIM_ANYWHERE };
static const struct tim_range_kind ranges = { .tool = &tool, .begin = begin, .end = end };

static void stop(struct timemory_instance *self)
{
    if (has_driver && tim_is_on("NVTX_MARKER_DEVICE_SYNC") && tim_tool_enter(&tool)) {
        wait_for_blocking_streams();
        tim_tool_leave(&tool);
    }
    tim_range_stop(self);
}

const struct timemory_adapted tim_nvtx_marker = {
    .component = { .name = "nvtx_marker",
                   .state_size = sizeof(struct tim_range *),
                   .operations = { [TIMEMORY_START] = tim_range_start, [TIMEMORY_STOP] = stop },
                   .data = (void *) &ranges },
    .prepare = prepare,
};
