#ifndef TIM_OS_WINDOWS_SYS_TIMES_H
#define TIM_OS_WINDOWS_SYS_TIMES_H

#include <stdint.h>

/* Windows keeps no account of children. */
struct tms {
    int64_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

/* Only for _SC_CLK_TCK. */
#define sysconf(name) 10000000
#define times tim_windows_times
void times(struct tms *ticks);

#endif
