/* Simulated jobs of 1,000 regions a rank, merged by the real code.
 *
 * 64 processes record profiles, which stand in turn for all ranks. In a binomial tree all pieces of
 * one level are made at the same time, so one of each size is made here, and the critical path is
 * the root's own chain of folds and its writing of the file. The network is left out. */
#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <timemory/library.h>

#include "measure.h"
#include "profile/format.h"
#include "profile/piece.h"
#include "profile/ranks.h"

#define REGIONS 1000
#define LAPS_IN_TREE 40 /* enough for a histogram */
#define LAPS_IN_FILES 4
#define RECORDED 64
#define RANKS 100000
#define FILES 10000
#define FOLDER "timemory-ranks-output"

static void check(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void record(int rank, int laps)
{
    char text[32];
    snprintf(text, sizeof text, FOLDER "/%d", rank);
    setenv("TIMEMORY_OUTPUT_PATH", text, 1);
    setenv("TIMEMORY_RUN_ID", "job", 1);
    setenv("TIMEMORY_AUTO_OUTPUT", "off", 1);
    unsigned seed = (unsigned) rank;
    for (int lap = 0; lap < laps * REGIONS; lap++) {
        snprintf(text, sizeof text, "region %d", lap % REGIONS);
        timemory_push_region(text);
        for (volatile int spin = rand_r(&seed) % 200; spin > 0; spin--)
            continue;
        timemory_pop_region(text);
    }
    exit(0);
}

/* As a piece: the chunk's head, and then the file. */
static tim_bytes read_recorded(int rank)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, FOLDER "/%d/runs/job/", rank);
    DIR *folder = opendir(path);
    struct dirent *entry;
    while (folder && (entry = readdir(folder)) && entry->d_name[0] == '.')
        continue;
    check(folder && entry, "finding a profile");
    snprintf(path + length, sizeof path - (size_t) length, "%s", entry->d_name);
    closedir(folder);
    struct stat status;
    tim_bytes bytes = { 0 };
    FILE *file = fopen(path, "r");
    check(file && stat(path, &status) == 0, "opening a profile");
    bytes.count = sizeof(struct tim_chunk) + (size_t) status.st_size;
    check(TIM_ARRAY_RESERVE(bytes, bytes.count) &&
              fread(bytes.items + sizeof(struct tim_chunk), (size_t) status.st_size, 1, file) == 1,
          "reading a profile");
    fclose(file);
    *(struct tim_chunk *) (void *) bytes.items =
        (struct tim_chunk){ TIM_CHUNK_IMAGE, 0, bytes.count };
    return bytes;
}

static struct tim_file_header *as_rank(tim_bytes *bytes, int rank, int size)
{
    struct tim_file_header *header = (void *) (bytes->items + sizeof(struct tim_chunk));
    header->rank = header->pid = rank;
    header->ranks = (uint32_t) size;
    return header;
}

static struct tim_piece levels[32]; /* each of 2 to that power ranks */

/* Fills `piece` for `count` ranks from `first`, and returns the time of its own folds. */
static double reduce(struct tim_piece *piece, int first, int count)
{
    tim_bytes own = read_recorded(first % RECORDED);
    as_rank(&own, first, RANKS);
    *piece = (struct tim_piece){ .bytes = own };
    double seconds = 0;
    for (int level = 0, step = 1; step < count; level++, step *= 2) {
        struct tim_piece rest = { 0 };
        bool is_shared = step >= RECORDED && 2 * step <= count;
        struct tim_piece *child = is_shared ? &levels[level] : &rest;
        if (!child->bytes.count)
            reduce(child, first + step, 2 * step <= count ? step : count - step);
        double start = seconds_now();
        check(tim_piece_fold(piece, child->bytes.items, child->bytes.count, true) == 0, "folding");
        seconds += seconds_now() - start;
        TIM_ARRAY_FREE(rest.bytes);
    }
    return seconds;
}

static void time_reduction(void)
{
    struct tim_piece root;
    double seconds = reduce(&root, 0, RANKS) - seconds_now();
    check(tim_piece_write(&root, FOLDER "/merged.tim") == 0, "writing");
    seconds += seconds_now();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    struct tim_profile profile = { 0 };
    check(tim_profile_add_file(&profile, FOLDER "/merged.tim") == 0 &&
              tim_profile_process_count(&profile) == RANKS,
          "counting the ranks");
    printf("  100,000 ranks in a tree: %.2f s on the critical path (required: 1), %.0f MB "
           "(required: 200), "
           "a file of %.1f MB\n",
           seconds, (double) usage.ru_maxrss / 1e3, (double) root.bytes.count / 1e6);
}

static void time_files(void)
{
    size_t total = 0;
    mkdir(FOLDER "/files", 0777);
    for (int first = 0; first < RECORDED; first++) {
        tim_bytes bytes = read_recorded(first);
        for (int rank = first; rank < FILES; rank += RECORDED) {
            char path[64];
            snprintf(path, sizeof path, FOLDER "/files/%d.tim", rank);
            const struct tim_file_header *header = as_rank(&bytes, rank, FILES);
            FILE *file = fopen(path, "w");
            check(file && fwrite(header, header->size, 1, file) == 1 && fclose(file) == 0,
                  "writing a file");
            total += header->size;
        }
        TIM_ARRAY_FREE(bytes);
    }
    sync();
    double start = seconds_now();
    check(system(COMMAND " report -o " FOLDER "/report.txt " FOLDER "/files") == 0, "the report");
    printf("  10,000 files of %.1f GB together: %.1f s (required: 10)\n", (double) total / 1e9,
           seconds_now() - start);
}

static void with_profiles(const char *self, int laps, void (*measure)(void))
{
    for (int rank = 0; rank < RECORDED; rank++) {
        char command[PATH_MAX];
        snprintf(command, sizeof command, "'%s' %d %d", self, rank, laps);
        check(system(command) == 0, "recording");
    }
    measure();
    check(system("rm -r " FOLDER) == 0, "cleaning up");
}

int main(int argc, char **argv)
{
    if (argc > 2)
        record((int) strtol(argv[1], NULL, 10), (int) strtol(argv[2], NULL, 10));
    puts("\nMerging simulated ranks of 1,000 regions");
    with_profiles(argv[0], LAPS_IN_TREE, time_reduction);
    with_profiles(argv[0], LAPS_IN_FILES, time_files);
    return 0;
}
