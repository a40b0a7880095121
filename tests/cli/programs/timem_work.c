/* Known work for timem to measure. Sizes are in MB. Each scenario that holds memory says "held"
 * and keeps it until stdin ends. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MB 1000000
#define CHILDREN 3

static size_t size;

static void *touch(int flags)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        _exit(1);
    return memset(memory, 1, size);
}

static int hold(void *unused)
{
    char byte;
    (void) unused;
    return write(STDOUT_FILENO, "held\n", 5) != 5 || read(STDIN_FILENO, &byte, 1) < 0;
}

static void *touch_and_hold(void *unused)
{
    touch(MAP_PRIVATE);
    _exit(hold(unused));
}

static int family(const char *kind)
{
    char *common = strcmp(kind, "inherited") == 0 ? touch(MAP_PRIVATE)
                   : strcmp(kind, "shared") == 0  ? touch(MAP_SHARED)
                                                  : NULL;
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() != 0)
            continue;
        if (strcmp(kind, "orphans") == 0 && fork() != 0)
            _exit(0);
        setsid();
        if (common && strcmp(kind, "shared") == 0)
            memset(common, 2, size);
        if (common)
            _exit(hold(NULL));
        pthread_t thread;
        if (strcmp(kind, "headless") == 0 && !pthread_create(&thread, NULL, touch_and_hold, NULL))
            pthread_exit(NULL);
        touch_and_hold(NULL);
    }
    while (wait(NULL) > 0)
        continue;
    return hold(NULL);
}

static int family_of_one_memory(void)
{
    static _Alignas(16) char stacks[CHILDREN][1 << 16];
    touch(MAP_PRIVATE);
    for (int i = 0; i < CHILDREN; i++)
        clone(hold, stacks[i] + sizeof stacks[i], CLONE_VM | SIGCHLD, NULL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}

static int spin(long milliseconds)
{
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        continue;
    return 0;
}

static int copy(void)
{
    static char block[MB];
    int in = open("/dev/zero", O_RDONLY);
    int out = open("/dev/null", O_WRONLY);
    for (size_t done = 0; done < size; done += MB)
        if (read(in, block, MB) != MB || write(out, block, MB / 2) != MB / 2)
            return 1;
    return 0;
}

/* Prints each signal's number, until SIGUSR2. */
static int echo_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dprintf(STDOUT_FILENO, "%d\n", (int) getpid());
    for (int number = 0; number != SIGUSR2 && sigwait(&all, &number) == 0;)
        dprintf(STDOUT_FILENO, "%d\n", number);
    return 0;
}

int main(int argc, char **argv)
{
    alarm(60);
    if (argc < 3)
        return echo_signals();
    long amount = strtol(argv[2], NULL, 10);
    size = (size_t) amount * MB;
    if (strcmp(argv[1], "spike") == 0)
        return munmap(touch(MAP_PRIVATE), size);
    if (strcmp(argv[1], "spin") == 0)
        return spin(amount);
    if (strcmp(argv[1], "copy") == 0)
        return copy();
    return strcmp(argv[1], "cloned") == 0 ? family_of_one_memory() : family(argv[1]);
}
