/* Locks for the slow paths. A lock that was held at a fork is free in the child, so whatever one
 * guards must be consistent at every instant: build a thing first, then publish it. */
#ifndef TIM_OS_LOCK_H
#define TIM_OS_LOCK_H

#include <signal.h>

#include "os/compiler.h"

/* Zero is unlocked. Not recursive. */
struct tim_mutex {
    uint32_t word;
};

void tim_mutex_lock(struct tim_mutex *mutex);
bool tim_mutex_try_lock(struct tim_mutex *mutex);
void tim_mutex_unlock(struct tim_mutex *mutex);

/* Set in a sampler's handler. What it reaches fails where it would have waited, and stays quiet. */
extern TIM_HIDDEN TIM_THREAD_LOCAL bool tim_must_not_wait;

/* Blocks all signals but the spared ones. A fault that is blocked ends the process unreported. */
void tim_signals_block(sigset_t *before);
void tim_signals_spare(int number, bool is_spared);

/* The one lock for the library's shared tables. It is recursive, and blocks signals while held, so
 * a handler can neither deadlock on it nor jump out with it. errno is restored on release.
 * Under it, never wait for the host, call the host's code or enter the dynamic loader. */
void tim_lock(void);
void tim_unlock(void);
/* How many times the calling thread holds it. */
extern TIM_HIDDEN TIM_THREAD_LOCAL uint32_t tim_lock_depth;

#endif
