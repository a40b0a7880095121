#include "os/lock.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>

#include "os/compiler.h"
#include "os/fork.h"
#include "os/syscall.h"

/* A held word is the holder's fork epoch, shifted left, plus this bit if anyone may be asleep. */
#define CONTENDED 1U

/* A host's ThreadSanitizer sees our calls of memcpy and mmap, but not the atomic accesses that
 * order them, and would report races. So it is told to look away while a lock is held. Describing
 * the lock to it instead would order the host's threads, and hide their real races. */
#ifdef TIM_THREAD_SANITIZED
#define ANNOTATE(function) ((void) 0)
#else
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);
#define ANNOTATE(function) ((function) ? (function) (NULL, 0) : (void) 0)
#endif

void tim_mutex_lock(struct tim_mutex *mutex)
{
    ANNOTATE(AnnotateIgnoreWritesBegin);
    uint32_t held = tim_fork_epoch() << 1;
    uint32_t wanted = held;
    for (;;) {
        uint32_t seen = TIM_LOAD(mutex->word);
        if ((seen & ~CONTENDED) != held) {
            if (TIM_REPLACE(mutex->word, &seen, wanted))
                return;
        } else if (TIM_REPLACE(mutex->word, &seen, held | CONTENDED)) {
            TIM_SYSCALL(futex, &mutex->word, FUTEX_WAIT_PRIVATE, held | CONTENDED, NULL);
            wanted = held | CONTENDED;
        }
    }
}

bool tim_mutex_try_lock(struct tim_mutex *mutex)
{
    uint32_t held = tim_fork_epoch() << 1;
    uint32_t seen = TIM_LOAD(mutex->word);
    if ((seen & ~CONTENDED) == held || !TIM_REPLACE(mutex->word, &seen, held))
        return false;
    ANNOTATE(AnnotateIgnoreWritesBegin);
    return true;
}

void tim_mutex_unlock(struct tim_mutex *mutex)
{
    if (TIM_EXCHANGE(mutex->word, 0) & CONTENDED)
        TIM_SYSCALL(futex, &mutex->word, FUTEX_WAKE_PRIVATE, 1);
    ANNOTATE(AnnotateIgnoreWritesEnd);
}

static uint64_t spared_signals;

void tim_signals_spare(int number, bool is_spared)
{
    if (is_spared)
        __atomic_fetch_or(&spared_signals, UINT64_C(1) << number, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(&spared_signals, ~(UINT64_C(1) << number), __ATOMIC_RELAXED);
}

void tim_signals_block(sigset_t *before)
{
    sigset_t blocked;
    sigfillset(&blocked);
    for (uint64_t left = TIM_LOAD(spared_signals); left; left &= left - 1)
        sigdelset(&blocked, __builtin_ctzll(left));
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

static struct {
    struct tim_mutex mutex;
    sigset_t signals;
    int cancel_state;
    int cancel_type;
    int error;
} holder;

TIM_THREAD_LOCAL uint32_t tim_lock_depth;
TIM_THREAD_LOCAL bool tim_must_not_wait;

void tim_lock(void)
{
    if (tim_lock_depth > 0) {
        tim_lock_depth++;
        return;
    }
    int error = errno;
    int cancel_state;
    int cancel_type;
    sigset_t signals;
    /* glibc acts on an asynchronous request that is already on its way, even when disabled. */
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &cancel_type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tim_signals_block(&signals);
    tim_lock_depth = 1; /* first, for the sampler's signal may ignore the mask in a static link */
    tim_mutex_lock(&holder.mutex);
    holder.signals = signals;
    holder.cancel_state = cancel_state;
    holder.cancel_type = cancel_type;
    holder.error = error;
}

void tim_unlock(void)
{
    if (tim_lock_depth > 1) {
        tim_lock_depth--;
        return;
    }
    sigset_t signals = holder.signals;
    int cancel_state = holder.cancel_state;
    int cancel_type = holder.cancel_type;
    int error = holder.error;
    tim_mutex_unlock(&holder.mutex);
    tim_lock_depth = 0;
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    pthread_setcanceltype(cancel_type, NULL);
    errno = error;
}
