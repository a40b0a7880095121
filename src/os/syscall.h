/* System calls made directly. libc's wrappers for file calls are cancellation points, so a
 * pending pthread_cancel would end the host's thread inside a marker. */
#ifndef TIM_OS_SYSCALL_H
#define TIM_OS_SYSCALL_H

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* syscall() reads each argument as a long, and the upper half of an int on the stack is garbage. */
#define TIM_LONGS_1(last) (long) (last)
#define TIM_LONGS_2(first, ...) (long) (first), TIM_LONGS_1(__VA_ARGS__)
#define TIM_LONGS_3(first, ...) (long) (first), TIM_LONGS_2(__VA_ARGS__)
#define TIM_LONGS_4(first, ...) (long) (first), TIM_LONGS_3(__VA_ARGS__)
#define TIM_LONGS_5(first, ...) (long) (first), TIM_LONGS_4(__VA_ARGS__)
#define TIM_LONGS_6(first, ...) (long) (first), TIM_LONGS_5(__VA_ARGS__)
#define TIM_LONGS_FOR(a, b, c, d, e, f, count, ...) TIM_LONGS_##count
#define TIM_AS_LONGS(...) TIM_LONGS_FOR(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)

/* The call's result or a negative errno value, retried after a signal, with errno untouched. */
#define TIM_SYSCALL(name, ...)                                        \
    __extension__({                                                   \
        int saved_errno_ = errno;                                     \
        long result_;                                                 \
        do {                                                          \
            result_ = syscall(SYS_##name, TIM_AS_LONGS(__VA_ARGS__)); \
            result_ = result_ == -1 ? -errno : result_;               \
        } while (result_ == -EINTR);                                  \
        errno = saved_errno_;                                         \
        result_;                                                      \
    })

#endif
