/* `timemory time` as the program `timem`, which loads no library but libc. */
#include "cli/time.h"

#include <string.h>

int main(int argc, char **argv)
{
    static char name[] = TIM_TIME_PROGRAM, mpi_name[] = TIM_TIME_MPI_PROGRAM;
    char *only_name[] = { name, NULL };
    if (argc == 0)
        return tim_time_main(1, only_name);
    argv[0] = strcmp(basename(argv[0]), mpi_name) == 0 ? mpi_name : name;
    return tim_time_main(argc, argv);
}
