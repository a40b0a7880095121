#include "api/amounts.h"

#include <errno.h>

#include "record/charge.h"
#include "record/names.h"

extern const struct timemory_component tim_component_kokkos_memory;
extern const struct timemory_component tim_component_mpi_comm_data;
extern const struct timemory_component tim_component_nccl_comm_data;

static struct tim_charger chargers[] = {
    [TIMEMORY_AMOUNT_KOKKOS_MEMORY] = { .component = &tim_component_kokkos_memory },
    [TIMEMORY_AMOUNT_MPI_DATA] = { .component = &tim_component_mpi_comm_data },
    [TIMEMORY_AMOUNT_NCCL_DATA] = { .component = &tim_component_nccl_comm_data },
};

void tim_api_charge(enum timemory_amount kind, const char *label, const char *detail,
                    int64_t amount)
{
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        struct tim_label *path[] = { tim_name_intern_or_overflow(label),
                                     detail ? tim_name_intern_or_overflow(detail) : NULL };
        if (path[0])
            tim_charge(self, &chargers[kind], path, path[1] ? 2 : 1,
                       &(union timemory_number){ amount });
        tim_thread_leave(self);
    }
    errno = saved_errno;
}
