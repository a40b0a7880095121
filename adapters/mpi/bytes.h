/* How many bytes a call has moved, from the arguments of its C binding. */
#ifndef TIM_MPI_BYTES_H
#define TIM_MPI_BYTES_H

#include "adapter.h"

enum tim_rule {
    PLAIN,
    CONTROLS,
    FINALIZES,
    BLOCK,   /* `count` elements of the type that follows it */
    ELEMENT, /* one, of the type that comes before `root` */
    SENDS,   /* these two begin with buffer, count, type, peer, tag and communicator */
    RECEIVES,
    EXCHANGES, /* begins as SENDS, and ends with communicator and status */
    GATHERS,   /* for these two, the rank's own part */
    SCATTERS,
    TO_ALL,
    REDUCES_PARTS,
};

/* The numbers are places among the arguments; 0 where there is none. */
struct tim_mpi_function {
    const char *name;
    enum tim_rule rule;
    uint8_t count;
    uint8_t root; /* or the target of a one-sided call */
    uint8_t comm;
    uint8_t status;
    bool has_counts; /* one for each peer */
    bool has_types;
    bool has_neighbours;
};

/* After the call has succeeded, with a real status. Reads no argument that MPI ignores on this
 * rank, since it may be garbage. */
void tim_bytes_charge(const struct tim_mpi_function *function, const uintptr_t *arguments);

#endif
