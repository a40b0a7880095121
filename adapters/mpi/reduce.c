/* A binomial tree, in which every step has a deadline. A rank may lack timemory, or come an hour
 * late, so nothing is sent until all are known to be here. A request that is given up stays
 * pending, which is why its buffers are static or never freed. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "adapter.h"

#define SPINNING_SECONDS 1e-4
#define NAP_NS 100000
/* Rank 0 writes a file before it gives its verdict. */
#define PATIENCE_FOR_VERDICT 3

static double timeout;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

/* `started` is the result of the call that made the request. Sleeping leaves the processor to the
 * ranks that we wait for. */
static bool completes(int started, MPI_Request *request, double seconds)
{
    int is_done = 0;
    for (double start = now(); started == MPI_SUCCESS &&
                               PMPI_Test(request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
                               !is_done;) {
        double waited = now() - start;
        if (waited > seconds)
            break;
        if (waited > SPINNING_SECONDS)
            nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
    }
    return is_done;
}

/* A rank that gives up still votes, so that a latecomer need not wait in its turn. */
static bool gather_all(MPI_Comm *own)
{
    static int is_here, are_here;

    MPI_Request arrival, vote, copy;
    is_here = completes(PMPI_Ibarrier(MPI_COMM_WORLD, &arrival), &arrival, timeout);
    int started = PMPI_Iallreduce(&is_here, &are_here, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &vote);
    return is_here && completes(started, &vote, timeout) && are_here &&
           completes(PMPI_Comm_idup(MPI_COMM_WORLD, own, &copy), &copy, timeout) &&
           PMPI_Comm_set_errhandler(*own, MPI_ERRORS_RETURN) == MPI_SUCCESS;
}

/* First comes the size, or an error; then the bytes, if there are any and the parent wants them. */
static void send_up(MPI_Comm own, int parent, int error)
{
    static int announced, is_wanted;

    size_t size;
    const void *bytes = tim_recorder()->merge_bytes(&size);
    announced = error ? error : (int) size;
    void *copy = announced > 0 ? malloc(size) : NULL;
    announced = announced > 0 && !copy ? -ENOMEM : announced;
    MPI_Request request;
    if (!completes(PMPI_Isend(&announced, 1, MPI_INT, parent, 0, own, &request), &request,
                   timeout) ||
        !copy ||
        !completes(PMPI_Irecv(&is_wanted, 1, MPI_INT, parent, 0, own, &request), &request,
                   timeout) ||
        !is_wanted ||
        completes(
            PMPI_Isend(memcpy(copy, bytes, size), announced, MPI_BYTE, parent, 0, own, &request),
            &request, timeout))
        free(copy);
} /* NOLINT(clang-analyzer-unix.Malloc): MPI may still read it */

/* Returns the first error so far. */
static int take_from(MPI_Comm own, int child, int error)
{
    static int announced, is_wanted;

    MPI_Request request;
    if (!completes(PMPI_Irecv(&announced, 1, MPI_INT, child, 0, own, &request), &request, timeout))
        return -ETIMEDOUT;
    if (announced <= 0)
        return error ? error : announced;
    void *bytes = error ? NULL : malloc((size_t) announced);
    is_wanted = bytes != NULL;
    if (!completes(PMPI_Isend(&is_wanted, 1, MPI_INT, child, 0, own, &request), &request,
                   timeout)) {
        free(bytes);
        return -ETIMEDOUT;
    }
    if (!bytes)
        return error ? error : -ENOMEM;
    if (!completes(PMPI_Irecv(bytes, announced, MPI_BYTE, child, 0, own, &request), &request,
                   timeout))
        return -ETIMEDOUT; /* NOLINT(clang-analyzer-unix.Malloc): MPI may still write it */
    error = tim_recorder()->merge_fold(bytes, (size_t) announced);
    free(bytes);
    return error;
}

static int merge(MPI_Comm own, int rank, int size)
{
    static int verdict;

    int error = tim_recorder()->merge_begin();
    for (long step = 1; step < size && !(rank & step) && error != -ETIMEDOUT; step *= 2)
        if (rank + step < size)
            error = take_from(own, (int) (rank + step), error);
    if (rank != 0)
        send_up(own, rank & (rank - 1), error);
    else
        verdict = error ? error : tim_recorder()->merge_write();
    MPI_Request request;
    if (!completes(PMPI_Ibcast(&verdict, 1, MPI_INT, 0, own, &request), &request,
                   PATIENCE_FOR_VERDICT * timeout))
        return rank == 0 ? verdict : -ETIMEDOUT;
    PMPI_Comm_free(&own);
    return verdict;
}

static const char *reason_of(int error)
{
    return error == -ETIMEDOUT ? "not all joined within TIMEMORY_MPI_TIMEOUT"
           : error == -ENOTSUP
               ? "they exceed TIMEMORY_RANK_DETAIL or 64 MB, and samples, intervals and timelines "
                 "cannot be summarized"
           : error == -EFBIG ? "even their summary is too large"
                             : strerror(-error);
}

void tim_reduce(int rank, int size)
{
    static MPI_Comm own;

    timeout = tim_recorder()->merge_timeout();
    int verdict = gather_all(&own) ? merge(own, rank, size) : -ETIMEDOUT;
    if (verdict < 0 && rank == 0)
        tim_recorder()->warn("the ranks were not merged: %s. Each keeps its own file, and "
                             "'timemory report' merges them",
                             reason_of(verdict));
    tim_recorder()->merge_end(verdict);
}
