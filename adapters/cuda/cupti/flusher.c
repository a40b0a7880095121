#include "cuda/cupti/flusher.h"

#include <semaphore.h>
#include <time.h>

#define PERIOD_SECONDS 1
#define LONGEST_WAIT_MS 2000

static struct tim_cupti_listener *flushed;
static sem_t is_ending;
static bool has_ended;

static void *flush_regularly(void *unused)
{
    for (bool is_last = false; !is_last && tim_cupti_is_usable();) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += PERIOD_SECONDS;
        is_last = sem_timedwait(&is_ending, &next) == 0;
        tim_cupti_settle_one(flushed, is_last);
    }
    __atomic_store_n(&has_ended, true, __ATOMIC_RELEASE);
    return unused;
}

/* The wait has a limit, because this thread may hold a lock that CUPTI needs. */
static void settle(enum timemory_occasion occasion)
{
    if (occasion != TIMEMORY_ABRUPT_END || !tim_cupti_is_usable())
        return;
    sem_post(&is_ending);
    for (int ms = 0; ms < LONGEST_WAIT_MS && !__atomic_load_n(&has_ended, __ATOMIC_ACQUIRE); ms++)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

void tim_flusher_start(struct tim_cupti_listener *listener)
{
    static struct timemory_settler settler = { .settle = settle };
    static bool is_started;

    if (__atomic_load_n(&is_started, __ATOMIC_RELAXED) ||
        __atomic_exchange_n(&is_started, true, __ATOMIC_RELAXED))
        return;
    flushed = listener;
    sem_init(&is_ending, 0, 0);
    if (tim_recorder()->start_helper_thread(flush_regularly) == 0)
        tim_recorder()->add_settler(&settler);
}
