/* A program that must not notice the plotter. With an argument it crashes instead. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "scenario.h"

static volatile sig_atomic_t children_ended;

static void count_child(int number)
{
    (void) number;
    children_ended++;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    timemory_push_region("main");
    timemory_pop_region("main");
    if (argc > 1)
        raise(SIGSEGV);
    signal(SIGCHLD, getenv("IGNORES") ? SIG_IGN : count_child);
    if (dup2(STDOUT_FILENO, 9) < 0)
        return 1;
    timemory_finalize_library();
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%d signals, wait gives %d, %s", children_ended, waitpid(-1, NULL, __WALL | WNOHANG),
           usage.ru_utime.tv_sec || usage.ru_utime.tv_usec > 50000 ? "charged" : "not charged");
    return 0;
}
