/* Each argument is a step, which "3:" before it limits to rank 3 and "!3:" to the others. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef UNMARKED
#define TIMEMORY_DISABLED
#endif
#include <timemory/library.h>
#include <timemory/settings.h>

static int rank;

static void nap_ms(long ms)
{
    nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}

static void laps(const char *name, int count, long ms)
{
    for (int i = 0; i < count; i++) {
        timemory_push_region(name);
        nap_ms(ms);
        timemory_pop_region(name);
    }
}

static void take(const char *step, char **argv)
{
    if (*step == '+') {
        timemory_push_region(step + 1);
    } else if (*step == '-') {
        timemory_pop_region(step + 1);
    } else if (strcmp(step, "MPI_Finalize") == 0) {
        MPI_Finalize();
    } else if (strcmp(step, "MPI_Barrier") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(step, "MPI_Abort") == 0) {
        MPI_Abort(MPI_COMM_WORLD, 5);
    } else if (strcmp(step, "init") == 0) {
        timemory_init_library(1, argv);
    } else if (strcmp(step, "finalize") == 0) {
        timemory_finalize_library();
    } else if (strcmp(step, "disable") == 0) {
        timemory_setting_set("ENABLED", "off");
    } else if (strcmp(step, "uneven") == 0) {
        laps(step, rank + 1, 1);
    } else if (strcmp(step, "slow") == 0) {
        laps(step, 1, rank == 1 ? 300 : 1);
    } else if (strcmp(step, "sleep") == 0) {
        nap_ms(700);
    } else if (strcmp(step, "exit") == 0) {
        exit(0);
    } else if (strcmp(step, "vanish") == 0) {
        syscall(SYS_exit_group, 0);
    } else if (strcmp(step, "uninstall") == 0) {
        unlink("lib/libtimemory-exchange.so");
    } else if (strcmp(step, "fork") == 0) {
        if (fork() == 0) {
            laps("child", 1, 0);
            exit(0);
        }
        wait(NULL);
    } else {
        laps(step, 1, 0);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++) {
        const char *colon = strchr(argv[i], ':');
        int is_negated = argv[i][0] == '!';
        if (!colon || (strtol(argv[i] + is_negated, NULL, 10) == rank) != is_negated)
            take(colon ? colon + 1 : argv[i], argv);
    }
    return 0;
}
