/* Known calls and bytes on two ranks. The same is in calls.cpp and calls.f90. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int rank, data[64], more[64];

static void common(void)
{
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            MPI_Send(data, 10, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, 20, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Request request;
    MPI_Irecv(more, 5, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(data, 5, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    data[0] = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, data, 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Gatherv(data, rank + 1, MPI_INT, more, (int[]){ 1, 2 }, (int[]){ 0, 1 }, MPI_INT, 0,
                MPI_COMM_WORLD);
    MPI_Pcontrol(0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d %d\n", data[0], more[1]);
}

/* What MPI ignores on a rank is given as garbage there. */
static void every_rule(void)
{
    MPI_Comm world = MPI_COMM_WORLD, reversed, ring, across;
    MPI_Datatype none = MPI_DATATYPE_NULL, triple, types[] = { MPI_INT, MPI_INT };
    int counts[] = { 1, 2 }, twos[] = { 2, 2 }, places[] = { 0, 8 };
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Bcast(data, 2, triple, 0, world);
    MPI_Reduce(rank ? data : MPI_IN_PLACE, data, 3, MPI_INT, MPI_SUM, 0, world);
    MPI_Gather(rank ? data : MPI_IN_PLACE, rank ? 2 : 99, rank ? MPI_INT : none, more, 2,
               rank ? none : MPI_INT, 0, world);
    MPI_Scatter(data, 2, rank ? none : MPI_INT, rank ? more : MPI_IN_PLACE, rank ? 2 : 99,
                rank ? MPI_INT : none, 0, world);
    MPI_Scatterv(data, rank ? NULL : counts, places, rank ? none : MPI_INT,
                 rank ? more : MPI_IN_PLACE, 2, rank ? MPI_INT : none, 0, world);
    MPI_Allgatherv(MPI_IN_PLACE, 0, none, more, counts, places, MPI_INT, world);
    MPI_Alltoall(data, 3, MPI_INT, more, 1, triple, world);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, more, twos, places, MPI_INT, world);
    MPI_Alltoallw(data, twos, places, types, more, twos, places, types, world);
    MPI_Reduce_scatter(data, more, counts, MPI_INT, MPI_SUM, world);
    MPI_Reduce_scatter_block(data, more, 2, MPI_INT, MPI_SUM, world);
    MPI_Send(data, 9, MPI_INT, MPI_PROC_NULL, 0, world);

    MPI_Comm_split(world, 0, -rank, &reversed);
    MPI_Sendrecv(data, rank + 1, triple, rank, 0, more, 9, triple, rank, 0, reversed,
                 MPI_STATUS_IGNORE);
    MPI_Cart_create(world, 1, (int[]){ 2 }, (int[]){ 0 }, 0, &ring);
    MPI_Neighbor_alltoall(data, 5, MPI_INT, more, 5, MPI_INT, ring);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, world, 1 - rank, 0, &across);
    MPI_Allgather(data, 1, MPI_INT, more, 1, MPI_INT, across);
    MPI_Sendrecv_replace(data, 7, MPI_INT, 0, 0, 0, 0, across, MPI_STATUS_IGNORE);

    MPI_Win window;
    int *shared;
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, world, &shared, &window);
    MPI_Win_fence(0, window);
    int target = rank ? MPI_PROC_NULL : 1;
    MPI_Put(data, 2, MPI_INT, target, 0, 2, MPI_INT, window);
    MPI_Get_accumulate(data, 3, MPI_INT, more, 3, MPI_INT, target, 2, 3, MPI_INT, MPI_SUM, window);
    MPI_Fetch_and_op(data, more + 3, MPI_INT, 1 - rank, 5, MPI_SUM, window);
    MPI_Compare_and_swap(data, data + 1, more + 4, MPI_INT, 1 - rank, 6, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_File_open(world, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 64 * rank, data, 6, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    if (MPI_Ssend(data, 1, none, 77, 0, world) == MPI_SUCCESS)
        puts("the error was lost");
    MPI_Comm_free(&reversed);
    MPI_Comm_free(&ring);
    MPI_Comm_free(&across);
}

#ifdef MARKED
#include <timemory/library.h>

uint64_t timemory_start_mpip(void);
uint64_t timemory_stop_mpip(uint64_t id);

static void between_start_and_stop(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    int id = (int) timemory_start_mpip(), again = (int) timemory_start_mpip();
    timemory_push_region("exchange");
    MPI_Bcast(data, 2, MPI_INT, 0, MPI_COMM_WORLD);
    timemory_pop_region("exchange");
    int ignored = (int) timemory_stop_mpip(0), stopped = (int) timemory_stop_mpip((uint64_t) id);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d %d %d %d\n", id, again, ignored, stopped);
}
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef MARKED
    between_start_and_stop();
#endif
    if (argc > 1)
        (strcmp(argv[1], "common") == 0 ? common : every_rule)();
    return MPI_Finalize();
}
