/* A program whose times are exactly what its arguments say: it brings its own monotonic clock, for
 * TIMEMORY_CLOCK=monotonic. "+name" begins a region, "-name" ends it, a number lets that many
 * milliseconds pass, "{" ... "}" runs on a new thread, and "kill" is the end. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "scenario.h"

static atomic_llong now_ns = 1000000000;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW)
        return (int) syscall(SYS_clock_gettime, clock, time);
    long long now = now_ns;
    *time = (struct timespec){ now / 1000000000, now % 1000000000 };
    return 0;
}

static void *follow(void *script)
{
    char **word = script;
    for (; *word && **word != '}'; word++) {
        pthread_t thread;
        if (**word == '+')
            timemory_push_region(*word + 1);
        else if (**word == '-')
            timemory_pop_region(*word + 1);
        else if (**word == '{')
            CHECK(!pthread_create(&thread, NULL, follow, word + 1) &&
                  !pthread_join(thread, (void **) &word));
        else if (strcmp(*word, "kill") == 0)
            raise(SIGKILL);
        else
            now_ns += (long long) (strtod(*word, NULL) * 1e6);
    }
    return word;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    follow(argv + 1);
    return 0;
}
