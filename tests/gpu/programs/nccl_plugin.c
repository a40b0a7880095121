/* Knows nothing of timemory, and is loaded late, like a framework's extension. */
#include <nccl.h>

static ncclComm_t comm;

int join(void)
{
    ncclUniqueId id;
    return cudaFree(NULL) || ncclGetUniqueId(&id) || ncclCommInitRank(&comm, 3, id, 0);
}

/* A tail call, whose return address is not in this library. */
ncclResult_t exchange(void)
{
    return ncclAlltoAll(NULL, NULL, 1000000, ncclDouble, comm, NULL);
}

int leave(void)
{
    return ncclCommDestroy(comm);
}
