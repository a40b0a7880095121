/* Any processor without a folder of its own: the monotonic clock and libc's string functions. */
#ifndef TIM_OS_GENERIC_CPU_H
#define TIM_OS_GENERIC_CPU_H

#include "os/generic/text.h"

#define TIM_CPU_CLOCKSOURCE NULL

#define tim_cpu_counter() UINT64_C(0)
#define tim_cpu_sqrt(value) __builtin_sqrt(value)
#define tim_cpu_mask_float_traps() 0U /* <fenv.h> would need libm */
#define tim_cpu_restore_float_state(state) ((void) (state))
#define tim_cpu_add(word, amount) ((void) TIM_FETCH_ADD(*(word), amount))
#define tim_cpu_store_fence() __atomic_thread_fence(__ATOMIC_RELEASE)
#define tim_cpu_load_fence() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define tim_cpu_plain_address(saved) (saved)

#endif
