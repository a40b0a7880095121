/* For test programs that hold several scenarios, of which the first argument picks one. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <timemory/timemory.h>

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            _exit(99);                                                              \
        }                                                                           \
    } while (0)

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(function) { #function, function }
/* clang-format on */

/* The arguments after the scenario's name. */
__attribute__((unused)) static char **scenario_arguments;

#define SCENARIO_MAIN(...)                                                  \
    int main(int argc, char **argv)                                         \
    {                                                                       \
        static const struct scenario scenarios[] = { __VA_ARGS__ };         \
        scenario_arguments = argv + 2;                                      \
        for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) { \
            if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0) {      \
                scenarios[i].run();                                         \
                return 0;                                                   \
            }                                                               \
        }                                                                   \
        fputs("no such scenario\n", stderr);                                \
        return 98;                                                          \
    }

static inline long number_argument(int index)
{
    return strtol(scenario_arguments[index], NULL, 10);
}

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

static inline void laps(const char *name, long count)
{
    for (long i = 0; i < count; i++) {
        timemory_push_region(name);
        timemory_pop_region(name);
    }
}

static inline void nap_ms(long ms)
{
    struct timespec left = { ms / 1000, ms % 1000 * 1000000 };
    while (nanosleep(&left, &left) != 0)
        continue;
}

#endif
