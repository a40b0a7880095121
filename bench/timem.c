/* What timem and GNU time take to time `true`, in alternating rounds. */
#include "measure.h"

#define ROUNDS 500
#define GNU_TIME "/usr/bin/time"

static struct {
    const char *name;
    char *arguments[4];
    double seconds[ROUNDS];
} contenders[] = {
    { "GNU time", .arguments = { GNU_TIME, "/bin/true" } },
    { "timem", .arguments = { TIMEM_PATH, "/bin/true" } },
    { "timemory time", .arguments = { COMMAND_PATH, "time", "/bin/true" } },
    { "true alone", .arguments = { "/bin/true" } },
};

#define COUNT (sizeof contenders / sizeof *contenders)

static int compare(const void *first, const void *second)
{
    double difference = *(const double *) first - *(const double *) second;
    return (difference > 0) - (difference < 0);
}

int main(void)
{
    if (access(GNU_TIME, X_OK) != 0) {
        puts("\ntimem's start-up is not measured: there is no " GNU_TIME);
        return 0;
    }
    if (!freopen("/dev/null", "w", stderr)) /* where the reports go */
        return 1;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < COUNT; i++)
            contenders[i].seconds[round] = time_program(contenders[i].arguments, NULL);

    printf("\nTiming `true`, and the ratio to GNU time (required of timem: 2)\n");
    const double *peer = contenders[0].seconds;
    for (size_t i = 0; i < COUNT; i++) {
        double *seconds = contenders[i].seconds;
        qsort(seconds, ROUNDS, sizeof *seconds, compare);
        printf("  %-14s best %.2f ms (%.2f), median %.2f ms (%.2f)\n", contenders[i].name,
               seconds[0] * 1e3, seconds[0] / peer[0], seconds[ROUNDS / 2] * 1e3,
               seconds[ROUNDS / 2] / peer[ROUNDS / 2]);
    }
    return 0;
}
