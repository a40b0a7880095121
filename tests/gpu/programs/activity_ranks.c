#include <mpi.h>

#include "launch.h"

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    timemory_push_region("work");
    launch("spin", (1 + rank) * MS, NULL);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    MPI_Finalize();
    return 0;
}
