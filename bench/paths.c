/* A whole process that records a tree of many call paths, with a fan-out of 100, and writes every
 * report; then `timemory report` on its profile. */
#include <ftw.h>

#include <timemory/library.h>

#include "measure.h"

#define FAN_OUT 100
#define ROUNDS 3
#define FOLDER "timemory-bench-paths-output"

static void record(int top_level, int levels)
{
    for (int i = 0; i < top_level; i++) {
        char name[32];
        snprintf(name, sizeof name, "level%d_%d", levels, i);
        timemory_push_region(name);
        if (levels > 1)
            record(FAN_OUT, levels - 1);
        timemory_pop_region(name);
    }
}

static double bytes_written;

static int count_and_remove(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void) walk;
    bytes_written += type == FTW_F ? (double) status->st_size : 0;
    return remove(path);
}

static void measure_report(char *format)
{
    double best = 0;
    struct rusage usage;
    char *command[] = { COMMAND, "report", FOLDER, "--format", format, NULL };
    for (int round = 0; round < ROUNDS; round++)
        keep_best(&best, time_program(command, &usage));
    printf("    report --format %-5s %5.2f s, %4.0f MB of memory\n", format, best,
           (double) usage.ru_maxrss * 1024 / 1e6);
}

static double measure(char *program, char *top_level, const char *title)
{
    double best = 0;
    struct rusage usage;
    for (int round = 0; round < ROUNDS; round++) {
        bytes_written = 0;
        nftw(FOLDER, count_and_remove, 8, FTW_DEPTH | FTW_PHYS);
        keep_best(&best, time_program((char *[]){ program, top_level, NULL }, &usage));
    }
    printf("  %-9s %5.2f s, %4.0f MB of memory, %5.0f MB of files\n", title, best,
           (double) usage.ru_maxrss * 1024 / 1e6, bytes_written / 1e6);
    measure_report("text");
    measure_report("json");
    measure_report("html");
    nftw(FOLDER, count_and_remove, 8, FTW_DEPTH | FTW_PHYS);
    return best;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        timemory_init_library(argc, argv);
        record((int) strtol(argv[1], NULL, 10), 3);
        timemory_finalize_library();
        return 0;
    }
    setenv("TIMEMORY_OUTPUT_PATH", FOLDER, 1);
    printf("\nCall paths, recorded and written (required: a million in 6 s and 400 MB; reported in "
           "3 s)\n");
    double few = measure(argv[0], "10", "100,000");
    double many = measure(argv[0], "100", "1,000,000");
    printf("  ten times the paths cost %.1f times as much (required: 13)\n", many / few);
    return 0;
}
