#ifndef TIM_OS_WINDOWS_SYS_RESOURCE_H
#define TIM_OS_WINDOWS_SYS_RESOURCE_H

#include <stdint.h>
#include <sys/time.h>

struct rusage {
    struct timeval ru_utime, ru_stime;
    int64_t ru_maxrss;
    /* Never filled in; their components are unavailable. */
    int64_t ru_minflt, ru_majflt, ru_inblock, ru_oublock, ru_nvcsw, ru_nivcsw;
};

#define RUSAGE_THREAD 1
#define getrusage tim_windows_getrusage
int getrusage(int who, struct rusage *usage);

#endif
