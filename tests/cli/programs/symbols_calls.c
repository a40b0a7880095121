/* A known tree of calls. The argument chooses which. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols_work.h"

INLINED void inner(void)
{
    WORK(120); /* the hottest line */
}

INLINED void middle(void)
{
    inner();
}

static APART void leaf(void)
{
    WORK(40);
}

static APART void outer(void)
{
    middle();
    leaf();
    STAY();
    leaf();
    STAY();
}

static APART void *routine(void *unused)
{
    leaf();
    STAY();
    return unused;
}

/* Pieces and copies, under the symbols that compilers give them. */
static APART void whole_cold(void) __asm__("whole.cold");
static APART void whole_part(void) __asm__("whole.part.0");
static APART void whole_copy(void) __asm__("whole.constprop.0.isra.0");

static APART void whole_cold(void)
{
    WORK(30);
}

static APART void whole_part(void)
{
    WORK(31);
}

static APART void whole_copy(void)
{
    WORK(32);
    whole_part();
    STAY();
}

static APART void use_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        exit(1);
    ((void (*)(void)) dlsym(library, "exported"))();
    dlclose(library);
}

static APART void read_clock(void)
{
    struct timespec now;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, routine, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(mode, "fork") == 0) {
        leaf();
        pid_t child = fork();
        leaf();
        if (child > 0)
            waitpid(child, NULL, 0);
    } else if (strcmp(mode, "pieces") == 0) {
        whole_cold();
        whole_copy();
    } else if (strcmp(mode, "libraries") == 0) {
        for (int i = 2; i < argc; i++)
            use_library(argv[i]);
    } else if (strcmp(mode, "clock") == 0) {
        read_clock();
    } else {
        outer();
    }
    if (strcmp(mode, "die") == 0)
        raise(SIGKILL);
    if (strcmp(mode, "wait") == 0) {
        puts("ready");
        fflush(stdout);
        getchar();
        leaf();
    }
    STAY();
    return 0;
}
