/* `timemory time` as the program `timem`, which loads no library but libc. */
#include "cli/time.h"

int main(int argc, char **argv)
{
    static char name[] = TIM_TIME_PROGRAM;
    char *only_name[] = { name, NULL };
    if (argc == 0)
        return tim_time_main(1, only_name);
    argv[0] = name;
    return tim_time_main(argc, argv);
}
