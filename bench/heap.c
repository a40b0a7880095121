/* What measuring the heap adds to a malloc and a free, with 4,096 blocks alive on each thread.
 * Hooks stay for good, so each contender is a process of its own, and they take turns. Each times
 * the floor beside the pair, and the pair's cost without any tool is subtracted. */
#include <ftw.h>
#include <string.h>

#include "rounds.h"

#define LIVE_BLOCKS 4096
#define TURNS 12
#define FOLDER "timemory-bench-heap-output"
#define RESULT FOLDER "/floors"

static char heaptrack_output[] = FOLDER "/heaptrack";

LOOP(floor_loop, ONE_NAME, FLOOR, FLOOR)

/* Replaces blocks in random order, with sizes of 16 to 527 bytes. */
static void replace_blocks(void)
{
    static __thread void *blocks[LIVE_BLOCKS];

    for (int i = 0; i < REGIONS; i++) {
        void **block = &blocks[order[i] % LIVE_BLOCKS];
        free(*block);
        *block = malloc(16 + order[i] / 128);
    }
}

static int contend(bool two_threads, int turns)
{
    uint64_t state = 1;
    for (size_t i = 0; i < sizeof random_order / sizeof *random_order; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        random_order[i] = (uint16_t) (state >> 48);
    }
    const struct workload workload = { .loops = { floor_loop, replace_blocks },
                                       .two_threads = two_threads };
    double best[COLUMNS] = { 0 };
    time_workload(&workload, turns, best);
    FILE *result = fopen(RESULT, "w");
    return !result || fwrite(best, sizeof best, 1, result) != 1 || fclose(result) != 0;
}

/* Keeps the best times of the floor and of the pairs. */
static void run(char *const *command, double *floor, double *pairs)
{
    struct rusage usage;
    time_program(command, &usage);
    double best[COLUMNS];
    FILE *result = fopen(RESULT, "r");
    if (!result || fread(best, sizeof best, 1, result) != 1)
        exit(1);
    fclose(result);
    keep_best(floor, best[FLOOR_COLUMN]);
    keep_best(pairs, best[OUR_COLUMN]);
}

static void compare_on(char *program, char *threads, bool has_heaptrack)
{
    double floor = 0;
    double bare = 0;
    double ours = 0;
    double heaptrack = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        run((char *[]){ program, threads, "4", NULL }, &floor, &bare);
        run((char *[]){ "/usr/bin/env", "TIMEMORY_MALLOC=on", program, threads, "4", NULL }, &floor,
            &ours);
    }
    if (has_heaptrack)
        run((char *[]){ "/bin/sh", "-c", "heaptrack \"$@\" 2>&1", "sh", "-o", heaptrack_output,
                        program, threads, "1", NULL },
            &floor, &heaptrack);
    printf("  %s thread%-29s %8.1f %8.1f %8.1f %8.2f %8s", threads, threads[0] == '1' ? "" : "s",
           floor * 1e9 / REGIONS, bare * 1e9 / REGIONS, ours * 1e9 / REGIONS, (ours - bare) / floor,
           "1.5");
    has_heaptrack ? printf(" %9.1f\n", (heaptrack - bare) / floor) : printf(" %9s\n", "-");
}

static bool is_on_path(const char *program)
{
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        int length = (int) strcspn(folder, ":");
        char path[4096];
        snprintf(path, sizeof path, "%.*s/%s", length, folder, program);
        if (access(path, X_OK) == 0)
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void) status, (void) type, (void) walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        timemory_push_region("work");
        int status = contend(argv[1][0] == '2', (int) strtol(argv[2], NULL, 10));
        timemory_pop_region("work");
        return status;
    }
    setenv("TIMEMORY_OUTPUT_PATH", FOLDER, 1);
    mkdir(FOLDER, 0777);
    printf("\n%-39s %8s %8s %8s %8s %8s %9s\n", "Added to a malloc and a free", "floor ns",
           "bare ns", "ours ns", "floors", "required", "heaptrack");
    compare_on(argv[0], "1", is_on_path("heaptrack"));
    compare_on(argv[0], "2", is_on_path("heaptrack"));
    nftw(FOLDER, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return 0;
}
