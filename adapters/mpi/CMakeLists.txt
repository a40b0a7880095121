timemory_add_mpi_library(timemory-mpi bytes.c calls.c gather.c peers.c reduce.c runtime.c
    ../common/permits.c)
