/* A job to watch. Each line of stdin is a command, which is acknowledged on stdout. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>

#include "scenario.h"

static sem_t arrived;

/* A quarter of the time in `short`, and the rest in `long`. */
static void *cycle(void *unused)
{
    timemory_push_region("cycle");
    sem_post(&arrived);
    for (;;) {
        timemory_push_region("short");
        nap_ms(10);
        timemory_pop_region("short");
        timemory_push_region("long");
        nap_ms(30);
        timemory_pop_region("long");
    }
    return unused;
}

static void *stay(void *label)
{
    timemory_push_region(label);
    sem_post(&arrived);
    pause();
    return NULL;
}

static void start(void *(*body)(void *), char *label)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, label) == 0);
    pthread_detach(thread);
    sem_wait(&arrived);
}

static void add_rows(long count)
{
    for (long i = 0; i < count; i++) {
        char label[32];
        snprintf(label, sizeof label, "row %ld", i);
        laps(label, 1);
    }
}

/* The child takes the commands until it ends. */
static void hand_over(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child > 0)
        CHECK(waitpid(child, NULL, 0) == child);
}

int main(void)
{
    sem_init(&arrived, 0, 0);
    setvbuf(stdin, NULL, _IONBF, 0);
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        char *label = line;
        line[strcspn(line, "\n")] = '\0';
        const char *command = strsep(&label, " ");
        if (strcmp(command, "push") == 0)
            timemory_push_region(label);
        else if (strcmp(command, "pop") == 0)
            timemory_pop_region(label);
        else if (strcmp(command, "rows") == 0)
            add_rows(strtol(label, NULL, 10));
        else if (strcmp(command, "cycle") == 0)
            start(cycle, NULL);
        else if (strcmp(command, "thread") == 0)
            start(stay, label);
        else if (strcmp(command, "fork") == 0)
            hand_over();
        else
            break;
        printf("%d\n", (int) getpid());
        fflush(stdout);
    }
    return 0;
}
