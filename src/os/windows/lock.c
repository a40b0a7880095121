#include "os/lock.h"

#include <sched.h>

#include "os/windows/win32.h"

/* A held word is the holder's thread id, which is a multiple of 4, plus this bit if anyone may be
 * asleep. */
#define CONTENDED 1U

/* ExitProcess ends threads wherever they are, so their locks are then free, as after a fork. */
static bool is_free(uint32_t word)
{
    return !word || (tim_windows_is_exiting() && (word & ~CONTENDED) != GetCurrentThreadId());
}

void tim_mutex_lock(struct tim_mutex *mutex)
{
    TIM_KEEP_LAST_ERROR;
    uint32_t wanted = GetCurrentThreadId();
    for (;;) {
        uint32_t seen = TIM_LOAD(mutex->word);
        uint32_t contended = seen | CONTENDED;
        if (is_free(seen)) {
            if (TIM_REPLACE(mutex->word, &seen, wanted))
                return;
        } else if (TIM_REPLACE(mutex->word, &seen, contended)) {
            WaitOnAddress(&mutex->word, &contended, sizeof contended, INFINITE);
            wanted |= CONTENDED;
        }
    }
}

bool tim_mutex_try_lock(struct tim_mutex *mutex)
{
    uint32_t seen = TIM_LOAD(mutex->word);
    return is_free(seen) && TIM_REPLACE(mutex->word, &seen, GetCurrentThreadId());
}

void tim_mutex_unlock(struct tim_mutex *mutex)
{
    /* An ended thread may also hold a lock inside the system's list of sleepers. */
    if (TIM_EXCHANGE(mutex->word, 0) & CONTENDED && !tim_windows_is_exiting())
        WakeByAddressSingle(&mutex->word);
}

void sched_yield(void)
{
    SwitchToThread();
}

static struct {
    struct tim_mutex mutex;
    int error;
} holder;

TIM_THREAD_LOCAL uint32_t tim_lock_depth;
TIM_THREAD_LOCAL bool tim_must_not_wait;

void tim_lock(void)
{
    if (tim_lock_depth++ > 0)
        return;
    tim_mutex_lock(&holder.mutex);
    holder.error = errno;
}

void tim_unlock(void)
{
    if (--tim_lock_depth > 0)
        return;
    errno = holder.error;
    tim_mutex_unlock(&holder.mutex);
}
