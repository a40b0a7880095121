#include "bytes.h"

#include <stdio.h>

/* In the order of ncclDataType_t. */
static const uint8_t type_sizes[] = {
    1, 1,    /* 8-bit integers */
    4, 4,    /* 32-bit integers */
    8, 8,    /* 64-bit integers */
    2, 4, 8, /* half, float and double */
    2,       /* bfloat16 */
    1, 1,    /* 8-bit floats */
};

void tim_nccl_charge(const struct tim_nccl_function *function, const uintptr_t *arguments,
                     int ranks, long most_peers)
{
    unsigned type = (unsigned) arguments[function->count + 1];
    int parts = function->comm && !function->side ? ranks : 1;
    if (type >= sizeof type_sizes) {
        tim_recorder()->warn("nccl_comm_data leaves out calls with NCCL's data type %u, whose size "
                             "is not known",
                             type);
        return;
    }
    if (parts == 0) {
        tim_recorder()->warn("nccl_comm_data leaves out a call of %s, whose number of ranks is not "
                             "known",
                             function->name);
        return;
    }
    char peer[48];
    bool names_peer = function->side && ranks > 0 && ranks <= most_peers;
    if (names_peer)
        snprintf(peer, sizeof peer, "%s_%s_%d", function->name, function->side,
                 (int) arguments[function->count + 2]);
    tim_recorder()->charge(TIMEMORY_AMOUNT_NCCL_DATA, function->name, names_peer ? peer : NULL,
                           (int64_t) (arguments[function->count] * type_sizes[type] * parts));
}
