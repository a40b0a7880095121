/* Compiler attributes and atomic accesses, spelled once. */
#ifndef TIM_OS_COMPILER_H
#define TIM_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TIM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TIM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TIM_INLINE static inline __attribute__((always_inline))
#define TIM_NOINLINE __attribute__((noinline))
#define TIM_COLD __attribute__((cold, noinline))
#ifdef _WIN32
#include "os/windows/compiler.h"
#else
#define TIM_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
/* On a declaration, lets position-independent code reach the variable without the GOT. */
#define TIM_HIDDEN __attribute__((visibility("hidden")))
#define TIM_WEAK __attribute__((weak))
#endif
/* Initial-exec storage comes out of a small reserve when the library is loaded with dlopen. musl
 * has no such reserve, but its general model never allocates or locks, as glibc's may. */
#ifdef __GLIBC__
#define TIM_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define TIM_THREAD_LOCAL __thread
#endif

#if defined(__SANITIZE_THREAD__)
#define TIM_THREAD_SANITIZED
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TIM_THREAD_SANITIZED
#endif
#endif

/* In a file that is compiled for size, long inline functions give way to a call. */
#ifdef __OPTIMIZE_SIZE__
#define TIM_FOR_SIZE true
#else
#define TIM_FOR_SIZE false
#endif

#define TIM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TIM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TIM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TIM_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define TIM_ROUND_UP(size, unit) (((size) + (unit) -1) / (unit) * (unit))

#define TIM_CACHE_LINE 64

/* These work on plain fields, which the file format and the public structs need. */
#define TIM_LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define TIM_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define TIM_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)
#define TIM_PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define TIM_FETCH_ADD(field, value) __atomic_fetch_add(&(field), value, __ATOMIC_RELAXED)
#define TIM_EXCHANGE(field, value) __atomic_exchange_n(&(field), value, __ATOMIC_ACQ_REL)
#define TIM_REPLACE(field, expected, value)                                         \
    __atomic_compare_exchange_n(&(field), expected, value, false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)
/* Orders this thread's accesses as its own signal handlers see them. Emits no instruction. */
#define TIM_SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#endif
