/* Noticing that this process is a copy of another, however the copy was made. */
#ifndef TIM_OS_FORK_H
#define TIM_OS_FORK_H

#include <stdbool.h>
#include <stdint.h>

/* 1 in the process that first asked, and one more in each generation of its copies. State that
 * must not be inherited stores the epoch it belongs to. */
uint32_t tim_fork_epoch(void);

static inline bool tim_fork_is_child(void)
{
    return tim_fork_epoch() > 1;
}

/* Whether this is a vfork child, which runs in its parent's memory. Costs a system call. */
bool tim_fork_memory_is_borrowed(void);

/* Whether a raw clone or _Fork made this process, so that libc's locks may be held for ever. */
bool tim_fork_bypassed_libc(void);

/* A word, on a cache line of its own, that the caller may write and that every fork zeroes. */
uint32_t *tim_fork_wiped_word(void);

#endif
