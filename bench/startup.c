/* A whole process that starts, times one region, writes its reports and exits, beside `true`. */
#include <timemory/library.h>

#include "measure.h"

#define ROUNDS 400

static int compare(const void *first, const void *second)
{
    double difference = *(const double *) first - *(const double *) second;
    return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        timemory_init_library(argc, argv);
        timemory_push_region("one");
        timemory_pop_region("one");
        timemory_finalize_library();
        return 0;
    }
    static double bare[ROUNDS];
    static double ours[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        bare[round] = time_program((char *[]){ "/bin/true", NULL }, NULL);
        ours[round] = time_program((char *[]){ argv[0], "child", NULL }, NULL);
    }
    qsort(bare, ROUNDS, sizeof *bare, compare);
    qsort(ours, ROUNDS, sizeof *ours, compare);
    printf("\nStart, one region, write, exit\n");
    for (int at = 0; at < ROUNDS; at += ROUNDS / 2)
        printf("  %-6s %.2f ms, %.1f times the %.2f ms of `true` (required: 5)\n",
               at ? "median" : "best", ours[at] * 1e3, ours[at] / bare[at], bare[at] * 1e3);
    return 0;
}
