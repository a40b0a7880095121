/* Plays rank 1 of 4 on the stand-in for NCCL. Counts are in millions, so bytes are in MB. */
#include <errno.h>
#include <nccl.h>
#include <pthread.h>

#include "scenario.h"
#include "threading.h"

#define M ((size_t) 1000000)
#define OK(call) CHECK((call) == ncclSuccess)

uint64_t timemory_start_ncclp(void), timemory_stop_ncclp(uint64_t id);
void timemory_register_ncclp_(void), timemory_deregister_ncclp_(void);

static ncclComm_t new_communicator(int blocking)
{
    ncclComm_t comm;
    ncclUniqueId id;
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = blocking;
    int rank;
    CHECK(cudaFree(NULL) == cudaSuccess);
    OK(ncclGetUniqueId(&id));
    OK(blocking ? ncclCommInitRank(&comm, 4, id, 1)
                : ncclCommInitRankConfig(&comm, 4, id, 1, &config));
    OK(ncclCommUserRank(comm, &rank));
    CHECK(rank == 1);
    return comm;
}

static void reduce(ncclComm_t comm, size_t count, ncclDataType_t type)
{
    OK(ncclAllReduce(NULL, NULL, count, type, ncclSum, comm, NULL));
}

static void each(void)
{
    ncclComm_t comm = new_communicator(1);
    timemory_push_region("step");
    reduce(comm, 1 * M, ncclFloat);
    reduce(comm, 5000 * M, ncclFloat);
    OK(ncclAllGather(NULL, NULL, 2 * M, ncclFloat, comm, NULL));
    OK(ncclAlltoAll(NULL, NULL, 3 * M, ncclFloat, comm, NULL));
    OK(ncclBcast(NULL, 4 * M, ncclFloat, 2, comm, NULL));
    OK(ncclBroadcast(NULL, NULL, 5 * M, ncclFloat, 2, comm, NULL));
    OK(ncclGather(NULL, NULL, 6 * M, ncclFloat, 2, comm, NULL));
    OK(ncclReduce(NULL, NULL, 7 * M, ncclFloat, ncclMax, 2, comm, NULL));
    OK(ncclReduceScatter(NULL, NULL, 8 * M, ncclFloat, ncclMax, comm, NULL));
    OK(ncclScatter(NULL, NULL, 9 * M, ncclFloat, 2, comm, NULL));
    errno = EDOM;
    OK(ncclGroupStart());
    OK(ncclSend(NULL, 10 * M, ncclFloat, 2, comm, NULL));
    OK(ncclRecv(NULL, 11 * M, ncclFloat, 0, comm, NULL));
    CHECK(errno == EDOM);
    OK(ncclGroupEnd());
    timemory_pop_region("step");
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    OK(ncclCommDestroy(comm));
}

static void types(void)
{
    ncclComm_t comm = new_communicator(1);
#define TYPE(name) \
    timemory_push_region(#name), reduce(comm, M, nccl##name), timemory_pop_region(#name)
    TYPE(Int8), TYPE(Uint8), TYPE(Int32), TYPE(Uint32), TYPE(Int64), TYPE(Uint64), TYPE(Float16);
    TYPE(Float32), TYPE(Float64), TYPE(Bfloat16), TYPE(Float8e4m3), TYPE(Float8e5m2);
    TYPE(NumTypes);
    OK(ncclCommDestroy(comm));
}

static void outcomes(void)
{
    ncclComm_t comm = new_communicator(0);
    ncclResult_t state;
    CHECK(ncclAlltoAll(NULL, NULL, M, ncclChar, comm, NULL) == ncclInProgress);
    OK(ncclCommGetAsyncError(comm, &state));
    CHECK(ncclSend(NULL, M, ncclChar, 4, comm, NULL) == ncclInvalidArgument);
    CHECK(ncclRecv(NULL, M, ncclChar, 0, NULL, NULL) == ncclInvalidArgument);
    OK(ncclCommDestroy(comm));
}

static void communicators(void)
{
    ncclComm_t alone, whole, part, rest;
    ncclUniqueId id;
    CHECK(cudaFree(NULL) == cudaSuccess);
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitAll(&alone, 1, NULL));
    OK(ncclCommInitRankScalable(&whole, 5, 0, 1, &id, NULL));
    OK(ncclCommSplit(whole, 0, 0, &part, NULL));
    OK(ncclCommShrink(part, (int[]){ 3, 4 }, 2, &rest, NULL, NCCL_SHRINK_DEFAULT));
    OK(ncclAlltoAll(NULL, NULL, M, ncclChar, part, NULL));
    OK(ncclAlltoAll(NULL, NULL, M, ncclChar, rest, NULL));
    OK(ncclCommFinalize(rest));
    OK(ncclCommDestroy(rest));
    CHECK(!ncclCommAbort(part) && !ncclCommAbort(whole) && !ncclCommAbort(alone));
}

static void switching(void)
{
    ncclComm_t comm = new_communicator(1);
    reduce(comm, 1 * M, ncclChar);
    uint64_t id = timemory_start_ncclp();
    printf("%d\n", (int) id);
    CHECK(timemory_start_ncclp() == 0);
    reduce(comm, 2 * M, ncclChar);
    timemory_stop_ncclp(id);
    reduce(comm, 4 * M, ncclChar);
    timemory_register_ncclp_();
    reduce(comm, 8 * M, ncclChar);
    timemory_deregister_ncclp_();
    reduce(comm, 16 * M, ncclChar);
    OK(ncclCommDestroy(comm));
}

static void *scatter_often(void *unused)
{
    ncclComm_t comm = new_communicator(1);
    for (int i = 0; i < 100; i++)
        OK(ncclReduceScatter(NULL, NULL, M, ncclChar, ncclSum, comm, NULL));
    OK(ncclCommDestroy(comm));
    return unused;
}

static void threads(void)
{
    on_threads(3, scatter_often);
}

/* All that the real library does without a GPU is to refuse. */
static void refused(void)
{
    int number;
    printf("%d", ncclGroupStart());
    printf("%d", ncclGroupEnd());
    printf("%d", ncclCommCount(NULL, &number));
    printf("%d", ncclCommCuDevice(NULL, &number));
    printf("%d", ncclBcast(NULL, M, ncclFloat, 0, NULL, NULL));
    printf("%d", ncclSend(NULL, M, ncclFloat, 0, NULL, NULL));
    printf("%d", ncclReduce(NULL, NULL, M, ncclFloat, ncclSum, 0, NULL, NULL));
    printf("%d", ncclCommDestroy(NULL));
}

SCENARIO_MAIN(SCENARIO(each), SCENARIO(types), SCENARIO(outcomes), SCENARIO(switching),
              SCENARIO(threads), SCENARIO(refused), SCENARIO(communicators))
