#include "bytes.h"

#define INT(place) ((int) arguments[place])
#define TYPE(place) ((MPI_Datatype) arguments[place])
#define COMM(place) ((MPI_Comm) arguments[place])
#define COUNTS(place) ((const int *) arguments[place])
#define IS_IN_PLACE(place) (arguments[place] == (uintptr_t) MPI_IN_PLACE)

static int64_t bytes_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return count * size;
}

static int64_t bytes_received(uintptr_t status)
{
    MPI_Count size = 0;
    PMPI_Get_elements_x((const MPI_Status *) status, MPI_BYTE, &size);
    return size;
}

/* Its row is named as in 3.3: MPI_Send_dst_3. */
static void charge_peer(const char *name, const char *side, MPI_Comm communicator, int peer,
                        int64_t bytes)
{
    if (peer == MPI_PROC_NULL)
        return;
    int rank = tim_peer_in_world(communicator, peer);
    char detail[64], digits[16] = "";
    char *first = digits + sizeof digits - 1;
    for (int rest = rank; rank >= 0 && (rest || !*first); rest /= 10)
        *--first = (char) ('0' + rest % 10);
    stpcpy(stpcpy(stpcpy(detail, name), side), peer == MPI_ANY_SOURCE ? "any" : first);
    tim_recorder()->charge(TIMEMORY_AMOUNT_MPI_DATA, name,
                           rank >= 0 || peer == MPI_ANY_SOURCE ? detail : NULL, bytes);
}

static void charge_arrival(const char *name, MPI_Comm communicator, uintptr_t status)
{
    charge_peer(name, "_src_", communicator, ((const MPI_Status *) status)->MPI_SOURCE,
                bytes_received(status));
}

static int own_rank(MPI_Comm communicator)
{
    int rank;
    PMPI_Comm_rank(communicator, &rank);
    return rank;
}

static int count_neighbours(MPI_Comm communicator)
{
    int kind, count = 0, unused;
    PMPI_Topo_test(communicator, &kind);
    if (kind == MPI_CART)
        PMPI_Cartdim_get(communicator, &count);
    else if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors_count(communicator, own_rank(communicator), &count);
    else
        PMPI_Dist_graph_neighbors_count(communicator, &unused, &count, &unused);
    return kind == MPI_CART ? 2 * count : count;
}

static int count_peers(const struct tim_mpi_function *function, MPI_Comm communicator)
{
    int is_inter = 0, count;
    if (function->has_neighbours)
        return count_neighbours(communicator);
    if (function->rule == TO_ALL)
        PMPI_Comm_test_inter(communicator, &is_inter);
    (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &count);
    return count;
}

static int64_t bytes_to_all(const struct tim_mpi_function *function, const uintptr_t *arguments,
                            int count, int type)
{
    int peers = count_peers(function, COMM(function->comm));
    if (!function->has_counts)
        return bytes_of((int64_t) peers * INT(count), TYPE(type));
    int64_t sum = 0;
    for (int i = 0; i < peers; i++)
        sum += function->has_types
                   ? bytes_of(COUNTS(count)[i], ((const MPI_Datatype *) arguments[type])[i])
                   : COUNTS(count)[i];
    return function->has_types ? sum : bytes_of(sum, TYPE(type));
}

/* In place, the rank's part is described by the other side, whose count is at `count`. */
static int64_t bytes_in_place(const struct tim_mpi_function *function, const uintptr_t *arguments,
                              int count)
{
    return function->has_counts
               ? bytes_of(COUNTS(count)[own_rank(COMM(function->comm))], TYPE(count + 2))
               : bytes_of(INT(count), TYPE(count + 1));
}

static int64_t bytes_without_peer(const struct tim_mpi_function *function,
                                  const uintptr_t *arguments)
{
    int root = function->root ? INT(function->root) : 0;
    int count = function->count, shift = function->has_counts;
    if (root == MPI_PROC_NULL || (root == MPI_ROOT && function->rule != BLOCK))
        return 0;
    switch (function->rule) {
    case ELEMENT:
        return bytes_of(1, TYPE(function->root - 1));
    case GATHERS:
        return IS_IN_PLACE(0) ? bytes_in_place(function, arguments, 4) : bytes_of(INT(1), TYPE(2));
    case SCATTERS:
        return IS_IN_PLACE(count - 1) ? bytes_in_place(function, arguments, 1)
                                      : bytes_of(INT(count), TYPE(count + 1));
    case TO_ALL:
        count = IS_IN_PLACE(0) ? 4 + shift : 1;
        return bytes_to_all(function, arguments, count, count + 1 + shift);
    case REDUCES_PARTS:
        return bytes_to_all(function, arguments, 2, 3);
    default:
        return function->status ? bytes_received(arguments[function->status])
                                : bytes_of(INT(count), TYPE(count + 1));
    }
}

void tim_bytes_charge(const struct tim_mpi_function *function, const uintptr_t *arguments)
{
    const char *name = function->name;
    switch (function->rule) {
    case SENDS:
        charge_peer(name, "_dst_", COMM(5), INT(3), bytes_of(INT(1), TYPE(2)));
        break;
    case RECEIVES:
        if (function->status)
            charge_arrival(name, COMM(5), arguments[function->status]);
        else
            charge_peer(name, "_src_", COMM(5), INT(3), bytes_of(INT(1), TYPE(2)));
        break;
    case EXCHANGES:
        charge_peer(name, "_dst_", COMM(function->status - 1), INT(3), bytes_of(INT(1), TYPE(2)));
        charge_arrival(name, COMM(function->status - 1), arguments[function->status]);
        break;
    default:
        tim_recorder()->charge(TIMEMORY_AMOUNT_MPI_DATA, name, NULL,
                               bytes_without_peer(function, arguments));
        break;
    }
}
