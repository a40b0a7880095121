#include "os/fork.h"

#include <pthread.h>
#include <sys/mman.h>

#include "os/compiler.h"
#include "os/pages.h"
#include "os/syscall.h"

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

struct wiped {
    uint64_t identity; /* the epoch in the upper half and the pid in the lower; 0 after a fork */
    bool ran_handlers;
    _Alignas(TIM_CACHE_LINE) uint32_t word;
};

static struct wiped *wiped;
static uint32_t inherited_epoch;

/* Also fixes the child's identity now, before a vfork child of its own can claim it. */
static void wipe(void)
{
    *wiped = (struct wiped){ .ran_handlers = true };
    tim_fork_epoch();
}

static TIM_COLD struct wiped *create_wiped(void)
{
    static struct wiped without_a_page;

    struct wiped *page = tim_pages_allocate(sizeof *page);
    if (page)
        TIM_SYSCALL(madvise, page, sizeof *page, MADV_WIPEONFORK);
    struct wiped *winner = NULL;
    if (!TIM_REPLACE(wiped, &winner, page ? page : &without_a_page)) {
        tim_pages_free(page, sizeof *page);
        return winner;
    }
    /* Kernels before 4.14 and some emulators do not wipe; fork() at least runs this. */
    pthread_atfork(NULL, NULL, wipe);
    return TIM_LOAD(wiped);
}

static struct wiped *get_wiped(void)
{
    struct wiped *page = TIM_ACQUIRE(wiped);
    return page ? page : create_wiped();
}

static uint64_t identity(void)
{
    struct wiped *page = get_wiped();
    uint32_t inherited = TIM_ACQUIRE(inherited_epoch);
    uint64_t known = TIM_ACQUIRE(page->identity);
    if (known)
        return known;
    uint64_t fresh = (uint64_t) (inherited + 1) << 32 | (uint32_t) getpid();
    if (!TIM_REPLACE(page->identity, &known, fresh))
        return known;
    TIM_PUBLISH(inherited_epoch, inherited + 1);
    return fresh;
}

uint32_t tim_fork_epoch(void)
{
    return (uint32_t) (identity() >> 32);
}

bool tim_fork_memory_is_borrowed(void)
{
    return (uint32_t) identity() != (uint32_t) getpid();
}

bool tim_fork_bypassed_libc(void)
{
    return tim_fork_is_child() && !get_wiped()->ran_handlers;
}

uint32_t *tim_fork_wiped_word(void)
{
    return &get_wiped()->word;
}
