/* Prints what timemory's settings have done to MPI. Each argument is a step. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include <timemory/library.h>

static const char *level_name(int level)
{
    return level == MPI_THREAD_SINGLE       ? "single"
           : level == MPI_THREAD_FUNNELED   ? "funneled"
           : level == MPI_THREAD_SERIALIZED ? "serialized"
           : level == MPI_THREAD_MULTIPLE   ? "multiple"
                                            : "none";
}

static void show(void)
{
    int initialized, finalized, level = -1;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (initialized && !finalized)
        MPI_Query_thread(&level);
    printf("%s\n", finalized ? "ended" : level_name(level));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *step = argv[i];
        int provided = -1;
        if (strcmp(step, "MPI_Init") == 0) {
            MPI_Init(NULL, NULL);
        } else if (strcmp(step, "MPI_Init_thread") == 0) {
            MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
            printf("provided %s\n", level_name(provided));
        } else if (strcmp(step, "MPI_Finalize") == 0) {
            MPI_Finalize();
        } else if (strcmp(step, "init") == 0) {
            timemory_init_library(1, argv);
        } else if (strcmp(step, "finalize") == 0) {
            timemory_finalize_library();
        } else if (strcmp(step, "trace") == 0) {
            timemory_trace_set_mpi(true, false);
        } else if (strcmp(step, "show") == 0) {
            show();
        } else if (strcmp(step, "ask") == 0) {
            printf("%s\n", timemory_library_is_initialized() ? "initialized" : "not initialized");
        } else {
            timemory_push_region(step);
            timemory_pop_region(step);
        }
    }
    return 0;
}
