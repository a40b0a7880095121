/* Clocks, and the processor time and memory that have been used. */
#include "os/clock.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/times.h>

#include "os/windows/win32.h"

#include <psapi.h>

#define NS_PER_UNIT 100
#define UNITS_PER_SECOND (TIM_NS_PER_SECOND / NS_PER_UNIT)
#define UNITS_BEFORE_1970 INT64_C(116444736000000000)
#define NS_PER_MILLISECOND 1000000

int64_t tim_clock_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return now.tv_sec * TIM_NS_PER_SECOND + now.tv_nsec;
}

static int64_t units_of(FILETIME time)
{
    return (int64_t) ((uint64_t) time.dwHighDateTime << 32 | time.dwLowDateTime);
}

int64_t tim_windows_epoch_ns(FILETIME time)
{
    return (units_of(time) - UNITS_BEFORE_1970) * NS_PER_UNIT;
}

static struct tms processor_time(bool of_thread)
{
    FILETIME start, end, kernel = { 0 }, user = { 0 };
    if (of_thread)
        GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
    else
        GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user);
    return (struct tms){ .tms_utime = units_of(user), .tms_stime = units_of(kernel) };
}

void times(struct tms *ticks)
{
    *ticks = processor_time(false);
}

static struct timeval timeval_of(int64_t units)
{
    return (struct timeval){ (long) (units / UNITS_PER_SECOND),
                             (long) (units % UNITS_PER_SECOND * NS_PER_UNIT / 1000) };
}

int getrusage(int who, struct rusage *usage)
{
    TIM_KEEP_LAST_ERROR;
    PROCESS_MEMORY_COUNTERS memory;
    if (!GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory)) {
        errno = -tim_windows_error();
        return -1;
    }
    struct tms used = processor_time(who == RUSAGE_THREAD);
    *usage = (struct rusage){ .ru_utime = timeval_of(used.tms_utime),
                              .ru_stime = timeval_of(used.tms_stime),
                              .ru_maxrss = (int64_t) (memory.PeakWorkingSetSize / 1024) };
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate = { .QuadPart = UNITS_PER_SECOND };
    if (clock == CLOCK_MONOTONIC) {
        QueryPerformanceFrequency(&rate);
        QueryPerformanceCounter(&count);
    } else if (clock == CLOCK_REALTIME) {
        FILETIME time;
        GetSystemTimePreciseAsFileTime(&time);
        count.QuadPart = units_of(time) - UNITS_BEFORE_1970;
    } else {
        struct tms used = processor_time(clock == CLOCK_THREAD_CPUTIME_ID);
        count.QuadPart = used.tms_utime + used.tms_stime;
    }
    now->tv_sec = count.QuadPart / rate.QuadPart;
    now->tv_nsec = (long) (count.QuadPart % rate.QuadPart * TIM_NS_PER_SECOND / rate.QuadPart);
    return 0;
}

/* Windows does not say whether it trusts the cycle counter. */
bool tim_clock_kernel_uses_counter(void)
{
    return false;
}

void tim_clock_sleep(int64_t ns)
{
    Sleep((DWORD) (TIM_ROUND_UP(TIM_MAX(ns, 0), NS_PER_MILLISECOND) / NS_PER_MILLISECOND));
}

/* The zones' names are long and translated. */
const char *tim_clock_local(int64_t epoch_ns, struct tm *out)
{
    TIM_KEEP_LAST_ERROR;
    FILETIME utc = { 0, 1 << 24 };
    FILETIME local = utc;
    FileTimeToLocalFileTime(&utc, &local);
    int64_t offset = (units_of(local) - units_of(utc)) * NS_PER_UNIT;
    tim_clock_utc(epoch_ns + offset, out);
    return offset ? "local" : "UTC";
}
