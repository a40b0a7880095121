#include <mpi.h>
#include <timemory/timemory.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    timemory_push_region("solve");
    usleep(1000);
    timemory_declare_work(1 + rank, 10 + 10 * rank);
    timemory_pop_region("solve");
    return MPI_Finalize();
}
