/* `timemory run --gpu` names this library in CUDA_INJECTION64_PATH, so the driver calls it from
 * cuInit. Waiting for that leaves a process alone until it uses CUDA, finds the CUPTI that it has
 * loaded by then, and lets a child that was forked earlier have a session of its own. */
#ifndef TIM_CUDA_CUPTI_INJECTION_H
#define TIM_CUDA_CUPTI_INJECTION_H

#include <stdbool.h>

bool tim_injection_is_ahead(void);

#endif
