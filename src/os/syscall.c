#include "os/syscall.h"

long tim_syscall_of_six(long number, long a, long b, long c, long d, long e, long f)
{
    int saved_errno = errno;
    long result;
    do {
        result = syscall(number, a, b, c, d, e, f);
        result = result == -1 ? -errno : result;
    } while (result == -EINTR);
    errno = saved_errno;
    return result;
}

long tim_syscall_of_four(long number, long a, long b, long c, long d)
{
    return tim_syscall_of_six(number, a, b, c, d, 0, 0);
}

long tim_syscall_of_two(long number, long a, long b)
{
    return tim_syscall_of_six(number, a, b, 0, 0, 0, 0);
}
