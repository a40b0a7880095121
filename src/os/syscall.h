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

/* Three sizes, because filling unused arguments at every call would add kilobytes of code. */
long tim_syscall_of_two(long number, long a, long b);
long tim_syscall_of_four(long number, long a, long b, long c, long d);
long tim_syscall_of_six(long number, long a, long b, long c, long d, long e, long f);

#define TIM_SYSCALL_2(number, a, b, ...) tim_syscall_of_two(number, (long) (a), (long) (b))
#define TIM_SYSCALL_4(number, a, b, c, d, ...) \
    tim_syscall_of_four(number, (long) (a), (long) (b), (long) (c), (long) (d))
#define TIM_SYSCALL_6(number, a, b, c, d, e, f, ...)                                       \
    tim_syscall_of_six(number, (long) (a), (long) (b), (long) (c), (long) (d), (long) (e), \
                       (long) (f))
#define TIM_SYSCALL_FOR(a, b, c, d, e, f, count, ...) TIM_SYSCALL_##count

/* The call's result or a negative errno value, retried after a signal, with errno untouched. */
#define TIM_SYSCALL(name, ...) \
    TIM_SYSCALL_FOR(__VA_ARGS__, 6, 6, 4, 4, 2, 2, 0)(SYS_##name, __VA_ARGS__, 0, 0)

#endif
