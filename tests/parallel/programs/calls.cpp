/* The calls of calls.c, through the C++ bindings that MPI once had. */
#include <cstdio>
#include <mpi.h>

int main(int argc, char **argv)
{
    static int data[64], more[64];
    const int counts[] = { 1, 2 }, places[] = { 0, 1 };
    MPI::Init(argc, argv);
    MPI::Intracomm &world = MPI::COMM_WORLD;
    int rank = world.Get_rank();
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            world.Send(data, 10, MPI::INT, 1, 0);
        else
            world.Recv(data, 20, MPI::INT, MPI::ANY_SOURCE, 0);
    }
    MPI::Request request = world.Irecv(more, 5, MPI::INT, 1 - rank, 0);
    world.Ssend(data, 5, MPI::INT, 1 - rank, 0);
    request.Wait();
    data[0] = rank + 1;
    world.Allreduce(MPI_IN_PLACE, data, 4, MPI::INT, MPI::SUM);
    world.Gatherv(data, rank + 1, MPI::INT, more, counts, places, MPI::INT, 0);
    MPI_Pcontrol(0);
    world.Barrier();
    MPI_Pcontrol(1);
    world.Barrier();
    if (rank == 0)
        std::printf("%d %d\n", data[0], more[1]);
    MPI::Finalize();
}
