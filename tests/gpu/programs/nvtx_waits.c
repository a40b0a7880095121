/* What nvtx_marker waits for. The simulated driver aborts if a capture is disturbed. */
#include "launch.h"

static cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, flags) == cudaSuccess);
    return stream;
}

static void launches(void)
{
    laps("without a context", 1);
    CHECK(!sim_current_context());
    cudaStream_t stream = new_stream(cudaStreamDefault);
    uint64_t before = sim_now();
    timemory_push_region("launch");
    launch("spin", 5 * MS, stream);
    timemory_pop_region("launch");
    puts(sim_now() - before >= 5 * MS ? "waited" : "went on");
}

static void captures(void)
{
    for (unsigned flags = cudaStreamDefault; flags <= cudaStreamNonBlocking; flags++) {
        cudaStream_t stream = new_stream(flags);
        cudaGraph_t graph;
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
        timemory_push_region("captured");
        launch("spin", MS, stream);
        timemory_pop_region("captured");
        CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    }
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    CHECK(cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS);
    CHECK(mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
    timemory_push_region("until after CUDA's end");
}

SCENARIO_MAIN(SCENARIO(launches), SCENARIO(captures))
