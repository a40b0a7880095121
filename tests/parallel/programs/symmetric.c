#include <shmem.h>

#include <timemory/library.h>

int main(void)
{
    static long received;

    shmem_init();
    for (int i = 0; i <= shmem_my_pe(); i++) {
        timemory_push_region("put");
        shmem_long_p(&received, 7, (shmem_my_pe() + 1) % shmem_n_pes());
        timemory_pop_region("put");
    }
    shmem_barrier_all();
    shmem_finalize();
    return received != 7;
}
