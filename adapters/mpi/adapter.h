/* What the files of libtimemory-mpi-<abi> share. They call only PMPI_ names, so that no profiling
 * tool takes those calls for the program's. */
#ifndef TIM_MPI_ADAPTER_H
#define TIM_MPI_ADAPTER_H

#include <mpi.h>

#include "../common/adapter.h"

/* reduce.c: the merge of all ranks. */
void tim_reduce(int rank, int size);

/* gather.c: the adapter's `gather`, once it is known that all ranks call it. */
int tim_gather(const void *bytes, size_t size, timemory_sink sink, void *context);

/* calls.c: TIMEMORY_MPIP. MPI_Init has begun before its wrappers exist, so it is measured apart. */
void tim_calls_follow_settings(void);
void tim_calls_begin_init(const char *name);
void tim_calls_end_init(void);

/* peers.c. Call the first once MPI runs. The second gives the peer's rank in MPI_COMM_WORLD, or -1
 * if it has none or the job is too large for a row per peer. */
void tim_peers_prepare(void);
int tim_peer_in_world(MPI_Comm communicator, int peer);

#endif
