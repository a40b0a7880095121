/* Threads that keep adding rows and laps. The file named by the first argument is shared with the
 * test, and says how far they have got. With a second argument they stop after so many laps. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "scenario.h"

#define THREADS 3
#define LAPS_PER_ROW 40

enum phase {
    LOADING,
    STARTING,
    RECORDING,
    FINALIZING,
    FINALIZED
};

static struct {
    atomic_long phase;
    atomic_long finished[THREADS];
} * progress;

static long most_laps;

static void *grow(void *counter)
{
    atomic_long *finished = counter;
    for (long lap = 0; !most_laps || lap < most_laps; lap++) {
        char label[64];
        snprintf(label, sizeof label, "%td-%ld", finished - progress->finished, lap / LAPS_PER_ROW);
        laps(label, 1);
        *finished = lap + 1;
        if (!most_laps && lap % LAPS_PER_ROW == 0)
            nap_ms(1);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    CHECK(progress != MAP_FAILED);
    most_laps = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    progress->phase = STARTING;
    timemory_init_library(argc, argv);
    timemory_push_region("main");
    progress->phase = RECORDING;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, grow, &progress->finished[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    progress->phase = FINALIZING;
    timemory_finalize_library();
    progress->phase = FINALIZED;
    pause();
}
