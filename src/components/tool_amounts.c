/* The laps of these components come from timemory_unstable's `charge`. */
#include "base/merge_rule.h"
#include "components/builtin.h"
#include "components/registry.h"

const struct timemory_component tim_component_kokkos_memory = {
    TIM_BUILTIN(TIM_NUMBER_KOKKOS_MEMORY),
    .name = "kokkos_memory",
    .description = "Bytes that Kokkos allocates, frees and copies",
    .tags = "project::kokkosp" TIM_TAG_MEMORY,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }),
};

const struct timemory_component tim_component_mpi_comm_data = {
    TIM_BUILTIN(TIM_NUMBER_MPI_COMM_DATA),
    .name = "mpi_comm_data",
    .description = "Bytes that MPI calls move",
    .tags = "category::external" TIM_TAG_MEMORY,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }),
};

const struct timemory_component tim_component_nccl_comm_data = {
    TIM_BUILTIN(TIM_NUMBER_NCCL_COMM_DATA),
    .name = "nccl_comm_data",
    .description = "Bytes that NCCL calls move",
    .tags = "category::external" TIM_TAG_MEMORY,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }),
};
