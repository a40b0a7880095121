/* How many bytes an NCCL call is to move, from its arguments. NCCL 2 keeps its signatures and the
 * numbers of its data types, so this builds without nccl.h; the tests compare it with that. */
#ifndef TIM_NCCL_BYTES_H
#define TIM_NCCL_BYTES_H

#include "../common/adapter.h"

/* The numbers are places among the arguments; 0 where there is none. */
struct tim_nccl_function {
    const char *name;
    uint8_t count;    /* the data type follows it, and then the peer if there is one */
    uint8_t comm;     /* only where its number of ranks matters */
    const char *side; /* for a call with one peer; without it, the count is for each rank */
};

/* `ranks` is 0 if it is not known. A communicator with more than `most_peers` gets no row for each.
 */
void tim_nccl_charge(const struct tim_nccl_function *function, const uintptr_t *arguments,
                     int ranks, long most_peers);

#endif
