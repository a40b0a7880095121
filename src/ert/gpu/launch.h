/* What the host and the kernels agree on. */
#ifndef TIM_ERT_GPU_LAUNCH_H
#define TIM_ERT_GPU_LAUNCH_H

/* Every load and store moves one pack. */
#define TIM_GPU_PACK 16
#define TIM_GPU_MOST_BLOCK 1024
/* All threads share one small array, so each L1 holds it wherever the blocks are placed. */
#define TIM_GPU_L1_LANES 64
#define TIM_GPU_L1_ROUNDS 8
/* Reals start below this. Halves wrap round to stay so, which allows fewer steps than this in a
 * pass. */
#define TIM_GPU_FIRST_REALS 1024

/* clang-format off */
#define TIM_GPU_KERNELS(X) \
    X(fp16) X(fp32) X(fp64) X(load_l1) X(load) X(copy) X(triad) X(fill) X(check)

enum tim_gpu_kernel {
#define TIM_GPU_ENUMERATOR(name) TIM_GPU_##name,
    TIM_GPU_KERNELS(TIM_GPU_ENUMERATOR)
    TIM_GPU_KERNEL_COUNT
};
/* clang-format on */

/* The one argument of every kernel. An array has `rounds` packs for each thread, `threads` apart,
 * and the arrays follow each other. No thread reads what another stores, so passes need no barrier.
 * The types are plain because the device's compiler may have no headers. */
struct tim_gpu_launch {
    unsigned long long data;
    unsigned long long sums;  /* a word for each thread, to which the loading kernels add */
    unsigned long long tally; /* a word: the threads whose results `check` found right */
    unsigned kernel;          /* the measured one, also for `fill` and `check` */
    unsigned threads;         /* in all streams */
    unsigned first_thread, block_size;
    unsigned arrays, rounds;
    unsigned steps; /* multiply-adds for each element in a pass; 0 for one addition */
    unsigned passes, earlier_passes;
    /* A compiler that knew these would drop the multiplications, and all passes but one. */
    unsigned one, zero;
};

#endif
