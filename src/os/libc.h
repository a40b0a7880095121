/* What differs between glibc and musl. */
#ifndef TIM_OS_LIBC_H
#define TIM_OS_LIBC_H

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#define TIM_HAS_GLIBC 1
#define TIM_TEXT_IN_LIBC gnu_get_libc_version()
#else
#include <string.h>
#define TIM_HAS_GLIBC 0
#define TIM_TEXT_IN_LIBC strerror(0)
#endif

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

#ifndef RENAME_EXCHANGE
#define RENAME_NOREPLACE 1
#define RENAME_EXCHANGE 2
#endif

#ifndef GLOB_ONLYDIR
#define GLOB_ONLYDIR 0 /* only a hint */
#endif

#ifndef STATX_INO
#include <linux/stat.h>
#endif

#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                            \
    __extension__({                                         \
        long outcome_;                                      \
        while ((outcome_ = (call)) == -1 && errno == EINTR) \
            continue;                                       \
        outcome_;                                           \
    })
#endif

#endif
