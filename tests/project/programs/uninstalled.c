/* uninstalled FILE [COMPONENTS]: removes the file while it runs. Without components it does so
 * before its first region, and with them after it. */
#include <unistd.h>

#include <timemory/library.h>

int main(int argc, char **argv)
{
    timemory_init_library(1, argv);
    if (argc > 2) {
        timemory_push_components(argv[2]);
        timemory_push_region("before");
        timemory_pop_region("before");
    }
    int status = unlink(argv[1]);
    timemory_push_region("after");
    timemory_pop_region("after");
    return status;
}
