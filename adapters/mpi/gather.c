/* Every rank's bytes for rank 0, when the program asks. That is one of the program's collective
 * calls, so unlike the merge it has no deadline and needs no communicator of its own. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "adapter.h"

int tim_gather(const void *bytes, size_t size, timemory_sink sink, void *context)
{
    int rank, ranks;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t own = rank == 0 ? 0 : (int64_t) size;
    int64_t total = 0;
    if (PMPI_Allreduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD) != MPI_SUCCESS)
        return -EIO;
    if (total == 0 || total > INT_MAX)
        return total ? -EFBIG : 0;

    int *counts = rank == 0 ? malloc(2 * (size_t) ranks * sizeof(int) + (size_t) total) : NULL;
    int *starts = counts ? counts + ranks : NULL;
    char *all = counts ? (char *) (starts + ranks) : NULL;
    int has_room = counts != NULL;
    int count = (int) own;
    bool works =
        PMPI_Bcast(&has_room, 1, MPI_INT, 0, MPI_COMM_WORLD) == MPI_SUCCESS && has_room &&
        PMPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD) == MPI_SUCCESS;
    for (int i = 0; works && counts && i < ranks; i++)
        starts[i] = i ? starts[i - 1] + counts[i - 1] : 0;
    works = works && PMPI_Gatherv(bytes, count, MPI_BYTE, all, counts, starts, MPI_BYTE, 0,
                                  MPI_COMM_WORLD) == MPI_SUCCESS;
    int result = !has_room ? -ENOMEM : !works ? -EIO : all ? sink(context, all, (size_t) total) : 0;
    free(counts);
    return result;
}
