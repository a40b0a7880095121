/* Knows nothing of timemory, and is loaded late, like a framework's extension. */
#include <nccl.h>

int exchange(void)
{
    ncclComm_t comm;
    ncclUniqueId id;
    return cudaFree(NULL) || ncclGetUniqueId(&id) || ncclCommInitRank(&comm, 3, id, 0) ||
           ncclAlltoAll(NULL, NULL, 1000000, ncclDouble, comm, NULL) || ncclCommDestroy(comm);
}
