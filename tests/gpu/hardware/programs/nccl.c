/* A communicator of one rank, which sends to itself. */
#include <nccl.h>

#include "../../../scenario.h"

#define COUNT 1000000
#define OK(call) CHECK((int) (call) == 0)

int main(void)
{
    static float values[COUNT];

    ncclComm_t comm;
    ncclUniqueId id;
    cudaStream_t stream;
    void *first, *second, *third;
    values[COUNT - 1] = 42;
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&first, sizeof values));
    OK(cudaMalloc(&second, sizeof values));
    OK(cudaMalloc(&third, sizeof values));
    OK(cudaMemcpy(first, values, sizeof values, cudaMemcpyHostToDevice));
    OK(cudaDeviceSynchronize());
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitRank(&comm, 1, id, 0));
    for (int i = 0; i < 5; i++) {
        OK(ncclAllReduce(first, second, COUNT, ncclFloat, ncclSum, comm, stream));
        OK(ncclReduceScatter(first, third, COUNT, ncclHalf, ncclSum, comm, stream));
        OK(ncclBcast(second, COUNT, ncclChar, 0, comm, stream));
        OK(ncclGroupStart());
        OK(ncclSend(second, COUNT, ncclFloat, 0, comm, stream));
        OK(ncclRecv(third, COUNT, ncclFloat, 0, comm, stream));
        OK(ncclGroupEnd());
    }
    OK(cudaStreamSynchronize(stream));
    values[COUNT - 1] = 0;
    OK(cudaMemcpy(values, third, sizeof values, cudaMemcpyDeviceToHost));
    printf("received=%f\n", values[COUNT - 1]);
    OK(ncclCommDestroy(comm));
    return 0;
}
