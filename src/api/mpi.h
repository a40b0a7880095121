/* Hooks on the beginning and end of MPI. adapters/mpi does all that needs mpi.h. */
#ifndef TIM_API_MPI_H
#define TIM_API_MPI_H

#include <timemory/unstable.h>

/* When a library may have been loaded. */
void tim_mpi_notice_library(void);
/* When ours has been, perhaps after MPI_Init. */
void tim_mpi_catch_up(void);

/* When the program initializes timemory, and before it finalizes it. */
void tim_mpi_follow_initialization(void);
void tim_mpi_precede_finalization(void);

/* As the adapter's `gather`. Without one there are no other ranks. */
int tim_mpi_gather(const void *bytes, size_t size, timemory_sink sink, void *context);

#endif
