/* HIP's runtime, for a tim_binding. */
#ifndef TIM_HIP_RUNTIME_H
#define TIM_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>

#include "common/binding.h"

/* It is never loaded here: a program that brings its own copy later would have two. */
/* clang-format off */
#define TIM_HIP_RUNTIME \
    .system = "HIP", .files = "libamdhip64.so.7:libamdhip64.so.6:libamdhip64.so.5:libamdhip64.so", \
    .remedy = "link or load it before the first region", .only_if_loaded = true
/* clang-format on */

#endif
