/* System calls made directly. libc's wrappers for file calls are cancellation points, so a
 * pending pthread_cancel would end the host's thread inside a marker. */
#ifndef TIM_OS_SYSCALL_H
#define TIM_OS_SYSCALL_H

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The call's result or a negative errno value, retried after a signal, with errno untouched. */
#define TIM_SYSCALL(name, ...)                          \
    __extension__({                                     \
        int saved_errno_ = errno;                       \
        long result_;                                   \
        do {                                            \
            result_ = syscall(SYS_##name, __VA_ARGS__); \
            result_ = result_ == -1 ? -errno : result_; \
        } while (result_ == -EINTR);                    \
        errno = saved_errno_;                           \
        result_;                                        \
    })

#endif
