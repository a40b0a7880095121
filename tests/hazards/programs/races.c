/* For a user's ThreadSanitizer: threads that nothing orders, as far as it can see. */
#include <pthread.h>

#include "scenario.h"

static int turn;
static volatile int unguarded;

/* Relaxed, so that taking turns orders nothing. */
static void wait_for_turn(int mine)
{
    while (__atomic_load_n(&turn, __ATOMIC_RELAXED) != mine)
        nap_ms(1);
}

static void *work_in_turn(void *argument)
{
    int mine = *(int *) argument;
    wait_for_turn(mine);
    if (scenario_arguments[0])
        unguarded = mine;
    timemory_add_components("page_rss");
    laps("shared", 100);
    CHECK(timemory_write_report(NULL) == 0);
    __atomic_store_n(&turn, mine + 1, __ATOMIC_RELAXED);
    wait_for_turn(2);
    return NULL;
}

/* With a further argument, the program has a race of its own. */
static void take_turns(void)
{
    static int turns[] = { 0, 1 };
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, work_in_turn, &turns[i]) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

SCENARIO_MAIN(SCENARIO(take_turns))
