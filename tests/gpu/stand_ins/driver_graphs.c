/* Capture, and graphs, each of which is one chain of work. */
#include "calls.h"

struct CUgraph_st {
    CUstreamCaptureMode mode;
    struct sim_work *first, **last;
    uint32_t nodes;
};

struct CUgraphExec_st {
    CUgraph graph;
    uint32_t id;
};

static unsigned global_captures;
static __thread unsigned own_captures; /* that are not relaxed */
static __thread CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

void sim_check_unsafe(const char *name)
{
    if ((thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED && own_captures) ||
        (thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && global_captures))
        sim_forbid("%s breaks a capture", name);
}

static CUresult exchange(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    return GIVE(mode, before);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    return DRIVER(cuThreadExchangeStreamCaptureMode, exchange(mode), mode);
}

void sim_capture(CUgraph graph, const struct sim_work *work)
{
    struct sim_work *node = *graph->last = sim_allocate(sizeof *node);
    *node = *work;
    node->graph_node = ++graph->nodes;
    node->next = NULL;
    graph->last = &node->next;
}

static CUresult begin(CUstream stream, CUstreamCaptureMode mode)
{
    if (!stream || stream == stream->context->legacy || stream->capture)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    CUgraph graph = stream->capture = sim_allocate(sizeof *graph);
    *graph = (struct CUgraph_st){ mode, .last = &graph->first };
    global_captures += mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    own_captures += mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    return DRIVER(cuStreamBeginCapture_v2, begin(sim_stream(stream), mode), stream, mode);
}

static CUresult end(CUstream stream, CUgraph *graph)
{
    if (!stream || !stream->capture)
        return CUDA_ERROR_ILLEGAL_STATE;
    *graph = stream->capture;
    global_captures -= (*graph)->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    own_captures -= (*graph)->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return GIVE(&stream->capture, NULL);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    return DRIVER(cuStreamEndCapture, end(sim_stream(stream), graph), stream, graph);
}

static CUresult instantiate(CUgraphExec *executable, CUgraph graph)
{
    static uint32_t ids;
    *executable = sim_allocate(sizeof **executable);
    return GIVE(*executable, ((struct CUgraphExec_st){ graph, ++ids }));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    return DRIVER(cuGraphInstantiateWithFlags, instantiate(executable, graph), executable, graph,
                  flags);
}

static CUresult launch(CUgraphExec executable, CUstream stream)
{
    CUresult result = CUDA_SUCCESS;
    for (const struct sim_work *node = executable->graph->first; node && !result;
         node = node->next) {
        struct sim_work work = *node;
        work.graph_id = executable->id;
        result = sim_submit(stream, &work);
    }
    return result;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    return DRIVER(cuGraphLaunch, launch(executable, stream), executable, stream);
}

CUresult cuGraphDestroy(CUgraph graph)
{
    return DRIVER(cuGraphDestroy, CUDA_SUCCESS, graph);
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    return DRIVER(cuGraphExecDestroy, CUDA_SUCCESS, executable);
}
