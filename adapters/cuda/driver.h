/* CUDA's driver, which serves programs however they have linked the runtime. Each file binds the
 * functions that it calls:
 *
 *     static struct { TIM_POINTER_TO(cuEventRecord); } driver;
 *     static struct tim_binding binding = {
 *         TIM_CUDA_DRIVER, TIM_SYMBOLS(TIM_NEEDED(driver, cuEventRecord)),
 *     };
 *
 * Never call cuInit or create a context for the program: it could no longer use CUDA in a forked
 * child, or choose its devices with CUDA_VISIBLE_DEVICES. */
#ifndef TIM_CUDA_DRIVER_H
#define TIM_CUDA_DRIVER_H

#include <cuda.h>

#include "common/binding.h"

/* clang-format off */
#define TIM_CUDA_DRIVER \
    .system = "NVIDIA's driver", .files = "libcuda.so.1", .remedy = "run on a machine with an NVIDIA GPU"
/* clang-format on */

#endif
