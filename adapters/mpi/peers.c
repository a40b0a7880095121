/* A communicator's ranks in MPI_COMM_WORLD are kept in an attribute of it. */
#include <pthread.h>
#include <stdlib.h>

#include "adapter.h"

static int key = MPI_KEYVAL_INVALID; /* stays so in a job that gets no rows per peer */

static int forget(MPI_Comm communicator, int own_key, void *ranks, void *state)
{
    (void) communicator, (void) own_key, (void) state;
    free(ranks);
    return MPI_SUCCESS;
}

void tim_peers_prepare(void)
{
    int size;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size <= strtol(timemory_setting_get("RANK_DETAIL"), NULL, 10))
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
}

static int *translate(MPI_Comm communicator)
{
    int is_inter, size;
    MPI_Group peers, world;
    PMPI_Comm_test_inter(communicator, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(communicator, &peers);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(peers, &size);
    int *ranks = calloc(2 * (size_t) size, sizeof *ranks);
    for (int i = 0; ranks && i < size; i++)
        ranks[size + i] = i;
    if (ranks) {
        PMPI_Group_translate_ranks(peers, size, ranks + size, world, ranks);
        PMPI_Comm_set_attr(communicator, key, ranks);
    }
    PMPI_Group_free(&peers);
    PMPI_Group_free(&world);
    return ranks;
}

static int *known_ranks(MPI_Comm communicator)
{
    int *ranks, is_there = 0;
    PMPI_Comm_get_attr(communicator, key, &ranks, &is_there);
    return is_there ? ranks : NULL;
}

int tim_peer_in_world(MPI_Comm communicator, int peer)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    if (key == MPI_KEYVAL_INVALID || peer < 0 || communicator == MPI_COMM_WORLD)
        return key == MPI_KEYVAL_INVALID || peer < 0 ? -1 : peer;
    int *ranks = known_ranks(communicator);
    if (!ranks) {
        /* Setting it twice would free the list that another thread is reading. */
        pthread_mutex_lock(&lock);
        if (!(ranks = known_ranks(communicator)))
            ranks = translate(communicator);
        pthread_mutex_unlock(&lock);
    }
    return ranks && ranks[peer] != MPI_UNDEFINED ? ranks[peer] : -1;
}
