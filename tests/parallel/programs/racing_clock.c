/* Preloaded, it makes each look at a clock take a millisecond more. */
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time) /* NOLINT: libc's names are reserved */
{
    static long looks;

    (void) clock;
    looks++;
    *time = (struct timespec){ 1 + looks / 1000, looks % 1000 * 1000000 };
    return 0;
}
