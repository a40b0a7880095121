/* The MPI that the program has loaded, and our libraries for its ABI. These enter the loader. */
#ifndef TIM_INSTRUMENT_MPI_LIBRARY_H
#define TIM_INSTRUMENT_MPI_LIBRARY_H

#include <stdbool.h>

/* Cheap while no library has been loaded since the last call. Reads no setting. */
bool tim_mpi_is_loaded(void);
/* Whether it has been initialized, whatever its ABI. */
bool tim_mpi_was_initialized(void);
/* Loads lib<name>-<abi>.so, and returns the handle of dlopen. Or NULL, and in `problem` why, until
 * the next call into the loader. */
void *tim_mpi_open(const char *name, const char **problem);

#endif
