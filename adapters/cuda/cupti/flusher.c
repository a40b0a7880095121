#include "cuda/cupti/flusher.h"

#include <semaphore.h>
#include <time.h>

#define PERIOD_SECONDS 1
/* Well below what causes.c remembers. */
#define PERIOD_CALLS (1 << 14)
#define LONGEST_WAIT_MS 2000

static struct tim_cupti_listener *flushed;
static sem_t is_due;
static bool is_ending, has_ended;

static void *flush_regularly(void *unused)
{
    for (bool is_last = false; !is_last && tim_cupti_is_usable();) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += PERIOD_SECONDS;
        sem_timedwait(&is_due, &next);
        is_last = __atomic_load_n(&is_ending, __ATOMIC_ACQUIRE);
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
    __atomic_store_n(&is_ending, true, __ATOMIC_RELEASE);
    sem_post(&is_due);
    for (int ms = 0; ms < LONGEST_WAIT_MS && !__atomic_load_n(&has_ended, __ATOMIC_ACQUIRE); ms++)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

__attribute__((constructor)) static void set_up(void)
{
    sem_init(&is_due, 0, 0);
}

void tim_flusher_note_call(struct tim_cupti_listener *listener)
{
    static struct timemory_settler settler = { .settle = settle };
    static uint64_t calls;

    uint64_t before = __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
    if (before == 0) {
        flushed = listener;
        if (tim_recorder()->start_helper_thread(flush_regularly) == 0)
            tim_recorder()->add_settler(&settler);
    } else if (before % PERIOD_CALLS == 0) {
        sem_post(&is_due);
    }
}
