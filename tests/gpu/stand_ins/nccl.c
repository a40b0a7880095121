/* NCCL, for a process that plays one rank and has no peers. Each operation launches one kernel, and
 * so does each group. As in the real one, ncclBcast calls ncclBroadcast through the dynamic linker,
 * and a communicator that does not block takes no call until its state has been asked for. */
#include <nccl.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

struct ncclComm {
    int ranks, rank;
    bool blocks, is_busy;
};

static __thread struct {
    int depth;
    ncclComm_t comm; /* NULL while it is empty */
    cudaStream_t stream;
} group;

static void check_ready(ncclComm_t comm)
{
    if (comm->is_busy)
        sim_forbid("a communicator was used while it was in progress");
}

static ncclResult_t launch(ncclComm_t comm, cudaStream_t stream)
{
    static struct CUfunc_st kernel = { "_Z21ncclDevKernel_Genericv" };

    if (cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL) != CUDA_SUCCESS)
        return ncclUnhandledCudaError;
    comm->is_busy = !comm->blocks;
    return comm->blocks ? ncclSuccess : ncclInProgress;
}

/* It takes one data type more than the header has, as a later release may. */
static ncclResult_t enqueue(ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t stream)
{
    if (!comm || (unsigned) type > ncclNumTypes || peer < 0 || peer >= comm->ranks)
        return ncclInvalidArgument;
    check_ready(comm);
    if (!group.depth)
        return launch(comm, stream);
    group.comm = comm;
    group.stream = stream;
    return ncclSuccess;
}

ncclResult_t ncclGroupStart(void)
{
    group.depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
    ncclComm_t comm = group.comm;
    if (!group.depth)
        return ncclInvalidUsage;
    if (--group.depth || !comm)
        return ncclSuccess;
    group.comm = NULL;
    return launch(comm, group.stream);
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id)
{
    for (int i = 0; i < NCCL_UNIQUE_ID_BYTES; i++)
        id->internal[i] = (char) i;
    return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t *config)
{
    ncclUniqueId given;
    ncclGetUniqueId(&given);
    if (memcmp(&id, &given, sizeof id) != 0)
        sim_forbid("the communicator's id has changed on its way");
    *comm = malloc(sizeof **comm);
    **comm = (struct ncclComm){ ranks, rank, .blocks = !config || config->blocking };
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank)
{
    return ncclCommInitRankConfig(comm, ranks, id, rank, NULL);
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    free(comm);
    return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm)
{
    return ncclCommDestroy(comm);
}

ncclResult_t ncclCommFinalize(ncclComm_t comm)
{
    check_ready(comm);
    return ncclSuccess;
}

static ncclResult_t create(ncclComm_t *comm, int ranks, int rank, ncclConfig_t *config)
{
    ncclUniqueId id;
    ncclGetUniqueId(&id);
    return ncclCommInitRankConfig(comm, ranks, id, rank, config);
}

ncclResult_t ncclCommInitAll(ncclComm_t *comm, int count, const int *devices)
{
    return count == 1 && !devices ? create(comm, 1, 0, NULL) : ncclInvalidArgument;
}

ncclResult_t ncclCommInitRankScalable(ncclComm_t *comm, int ranks, int rank, int count,
                                      ncclUniqueId *ids, ncclConfig_t *config)
{
    return count == 1 ? ncclCommInitRankConfig(comm, ranks, *ids, rank, config)
                      : ncclInvalidArgument;
}

/* The absent peers choose the same color. */
ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *part,
                           ncclConfig_t *config)
{
    return color >= 0 ? create(part, comm->ranks, key, config) : ncclInvalidArgument;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
ncclResult_t ncclCommShrink(ncclComm_t comm, int *excluded, int count, ncclComm_t *rest,
                            ncclConfig_t *config, int flags)
{
    return excluded && flags == NCCL_SHRINK_DEFAULT
               ? create(rest, comm->ranks - count, comm->rank, config)
               : ncclInvalidArgument;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *state)
{
    comm->is_busy = false;
    *state = ncclSuccess;
    return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *count)
{
    check_ready(comm);
    *count = comm->ranks;
    return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank)
{
    check_ready(comm);
    *rank = comm->rank;
    return ncclSuccess;
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *device)
{
    check_ready(comm);
    *device = 0;
    return ncclSuccess;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-parameters) */
#define BOTH const void *from, void *to, size_t count, ncclDataType_t type
#define OPERATION(name, peer, ...)                                       \
    ncclResult_t name(__VA_ARGS__, ncclComm_t comm, cudaStream_t stream) \
    {                                                                    \
        return enqueue(type, peer, comm, stream);                        \
    }
OPERATION(ncclAllGather, 0, BOTH)
OPERATION(ncclAllReduce, 0, BOTH, ncclRedOp_t operation)
OPERATION(ncclAlltoAll, 0, BOTH)
OPERATION(ncclBroadcast, root, BOTH, int root)
OPERATION(ncclGather, root, BOTH, int root)
OPERATION(ncclRecv, peer, void *to, size_t count, ncclDataType_t type, int peer)
OPERATION(ncclReduce, root, BOTH, ncclRedOp_t operation, int root)
OPERATION(ncclReduceScatter, 0, BOTH, ncclRedOp_t operation)
OPERATION(ncclScatter, root, BOTH, int root)
OPERATION(ncclSend, peer, const void *from, size_t count, ncclDataType_t type, int peer)
/* NOLINTEND(bugprone-macro-parentheses,misc-unused-parameters) */

ncclResult_t ncclBcast(void *buffer, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t stream)
{
    return ncclBroadcast(buffer, buffer, count, type, root, comm, stream);
}
