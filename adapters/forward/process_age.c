#include "forward/process_age.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define START_FIELD 22

static double seconds_of(struct timespec time)
{
    return (double) time.tv_sec + (double) time.tv_nsec * 1e-9;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return seconds_of(now);
}

/* At most a tick too low, and 0 if it is unknown. */
static double process_age(void)
{
    char text[1024] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *at = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    for (int field = 2; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    return seconds_on(CLOCK_BOOTTIME) -
           (double) (strtoull(at, NULL, 10) + 1) / (double) sysconf(_SC_CLK_TCK);
}

bool tim_is_younger_than_process(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           seconds_on(CLOCK_REALTIME) - seconds_of(status.st_mtim) < process_age();
}
