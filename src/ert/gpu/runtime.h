/* What is asked of a vendor's library, which is loaded on first use. A function that returns text
 * returns NULL, or else why it failed. One device is open at a time. */
#ifndef TIM_ERT_GPU_RUNTIME_H
#define TIM_ERT_GPU_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#include "ert/gpu/launch.h"

#define TIM_GPU_MOST_STREAMS 1024
#define TIM_GPU_MOST_TRIALS 8

struct tim_gpu_facts {
    char name[128];
    int multiprocessors, threads_per_multiprocessor, most_block, l2_bytes;
    size_t free_bytes;
};

struct tim_gpu_runtime {
    const char *name;
    /* A cache beyond L2 that devices of this vendor may have, and do not report. */
    uint64_t hidden_cache_bytes;
    /* Finds at least one, or fails. */
    const char *(*count)(unsigned *devices);
    /* Close it even if this fails. */
    const char *(*open)(unsigned index, unsigned streams, struct tim_gpu_facts *facts);
    /* Once for an open device, which frees it on closing. */
    const char *(*allocate)(uint64_t bytes, unsigned long long *address);
    /* How many blocks a multiprocessor runs at once. */
    const char *(*occupancy)(enum tim_gpu_kernel kernel, unsigned block_size, int *blocks);
    /* Fills the data, warms up, runs the trials with their blocks spread over the streams, and
     * checks the results. `tally` is as in the launch. */
    const char *(*run)(struct tim_gpu_launch launch, unsigned streams, unsigned trials,
                       float milliseconds[], unsigned *tally);
    void (*close)(void);
};

/* Without the vendor's kernels in the build, they have only a `count`, which says so. */
extern const struct tim_gpu_runtime tim_gpu_cuda, tim_gpu_hip;

#endif
