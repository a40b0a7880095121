#include "counters/holders.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/adapter.h"
#include "counters/perf_open.h"

#define MOST_NAPS 20000 /* a second or two */
/* As a file's signal for O_ASYNC, which stays off. libc reserves it, so no program chooses it. */
#define MARK 32L

/* The epoch of the process in which it is held, so that it is free in the child of a raw clone. */
static uint32_t lock;
static TIM_PER_THREAD unsigned lock_depth;

static struct {
    sigset_t signals; /* of the thread that has the lock */
    int cancel_state;
    bool follows_forks;
    uint32_t epoch; /* of the list */
    struct tim_holder *first;
    uint32_t last_series;
} locked;

static uint32_t current_epoch(void)
{
    return tim_recorder()->fork_epoch();
}

static void nap(void)
{
    syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 50000 }, NULL);
}

static void close_inherited(void)
{
    for (struct tim_holder *holder = locked.first; holder; holder = holder->next)
        tim_holder_close(holder);
    locked.first = NULL;
    locked.epoch = current_epoch();
}

static void before_fork(void)
{
    tim_holders_lock();
    tim_holders_pause();
}

static void after_fork_in_parent(void)
{
    tim_holders_resume();
    tim_holders_unlock();
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    tim_holders_resume();
    close_inherited();
    tim_holders_unlock();
    errno = saved_errno;
}

void tim_holders_lock(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (lock_depth++)
        return;
    uint32_t epoch = current_epoch();
    while (__atomic_exchange_n(&lock, epoch, __ATOMIC_ACQUIRE) == epoch)
        nap();
    locked.signals = before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &locked.cancel_state);
    if (locked.epoch != epoch)
        close_inherited();
}

void tim_holders_unlock(void)
{
    if (--lock_depth)
        return;
    sigset_t before = locked.signals;
    int cancel_state = locked.cancel_state;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

void *tim_holder_create(size_t size)
{
    /* Not under the lock, since a fork holds libc's list of handlers while it waits for that. */
    if (!__atomic_exchange_n(&locked.follows_forks, true, __ATOMIC_RELAXED) &&
        !tim_recorder()->fork_bypassed_libc())
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    struct tim_holder *holder =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (holder == MAP_FAILED) {
        tim_recorder()->warn("out of memory; a thread's counters miss laps");
        return NULL;
    }
    tim_holders_lock();
    holder->next = locked.first;
    holder->size = size;
    holder->thread = pthread_self();
    holder->epoch = locked.epoch;
    locked.first = holder;
    tim_holders_unlock();
    return holder;
}

void tim_holder_destroy(struct tim_holder *holder)
{
    tim_holders_lock();
    tim_holder_close(holder);
    struct tim_holder **link = &locked.first;
    while (*link && *link != holder)
        link = &(*link)->next;
    if (*link)
        *link = holder->next;
    tim_holders_unlock();
    munmap(holder, holder->size);
}

bool tim_holder_is_ours(const struct tim_holder *holder)
{
    return holder && holder->epoch == current_epoch();
}

void tim_holder_enter(struct tim_holder *holder)
{
    while (__atomic_exchange_n(&holder->is_in_use, true, __ATOMIC_ACQUIRE))
        nap();
}

void tim_holder_leave(struct tim_holder *holder)
{
    __atomic_store_n(&holder->is_in_use, false, __ATOMIC_RELEASE);
}

/* The caller's own may be in use, if a signal handler forks. */
static void for_other_threads(void (*act)(struct tim_holder *))
{
    for (struct tim_holder *holder = locked.first; holder; holder = holder->next)
        if (!pthread_equal(holder->thread, pthread_self()))
            act(holder);
}

/* A thread that has jumped out of a signal handler never leaves. */
static void enter_patiently(struct tim_holder *holder)
{
    for (int naps = 0;
         __atomic_exchange_n(&holder->is_in_use, true, __ATOMIC_ACQUIRE) && naps < MOST_NAPS;
         naps++)
        nap();
}

void tim_holders_pause(void)
{
    for_other_threads(enter_patiently);
}

void tim_holders_resume(void)
{
    for_other_threads(tim_holder_leave);
}

void tim_holder_begin_series(struct tim_holder *holder)
{
    holder->series = (uint64_t) locked.epoch << 32 | ++locked.last_series;
}

static long signal_of(int fd)
{
    return syscall(SYS_fcntl, (long) fd, (long) F_GETSIG, 0L);
}

/* All of ours have the same mark, so an earlier holder of the number is told first. The child of a
 * raw clone may share its descriptors with holders that it cannot tell. */
static bool mark(int fd)
{
    for (struct tim_holder *holder = locked.first; holder; holder = holder->next)
        for (size_t i = 0; i < holder->descriptor_count; i++)
            if (holder->descriptors[i].fd == fd)
                __atomic_store_n(&holder->descriptors[i].trusts_mark, false, __ATOMIC_SEQ_CST);
    return !tim_recorder()->fork_bypassed_libc() && signal_of(fd) == 0 && /* not PAPI's overflow */
           syscall(SYS_fcntl, (long) fd, (long) F_SETSIG, MARK) == 0;
}

const struct tim_descriptor *tim_holder_add(struct tim_holder *holder, int fd)
{
    uint64_t id;
    if (holder->descriptor_count == TIM_MOST_DESCRIPTORS || !tim_descriptor_identify(fd, &id))
        return NULL;
    holder->descriptors[holder->descriptor_count] = (struct tim_descriptor){ fd, mark(fd), id };
    return &holder->descriptors[holder->descriptor_count++];
}

void tim_holder_close(struct tim_holder *holder)
{
    for (size_t i = 0; i < holder->descriptor_count; i++)
        if (tim_descriptor_is_intact(&holder->descriptors[i]))
            tim_perf_close(holder->descriptors[i].fd);
    holder->descriptor_count = 0;
    holder->series = 0;
}

bool tim_descriptor_identify(int fd, uint64_t *id)
{
    *id = 0;
    return syscall(SYS_ioctl, (long) fd, PERF_EVENT_IOC_ID, id) == 0;
}

bool tim_descriptor_is_intact(const struct tim_descriptor *descriptor)
{
    uint64_t id;
    return tim_descriptor_identify(descriptor->fd, &id) && id == descriptor->id;
}

bool tim_descriptor_may_be_read(const struct tim_descriptor *descriptor)
{
    return (signal_of(descriptor->fd) == MARK &&
            __atomic_load_n(&descriptor->trusts_mark, __ATOMIC_SEQ_CST)) ||
           tim_descriptor_is_intact(descriptor);
}

int tim_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur > INT_MAX)
        return INT_MAX;
    return (int) (limit.rlim_cur - limit.rlim_cur / 4);
}

int tim_descriptor_lowest(int limit)
{
    return limit > 2 * TIM_FIRST_DESCRIPTOR ? TIM_FIRST_DESCRIPTOR : STDERR_FILENO + 1;
}

int tim_series_explain_break(const char *component, uint64_t series)
{
    if (series >> 32 == current_epoch()) /* or else it is the parent's lap */
        tim_recorder()->warn("%s cannot count a lap that ends in another thread than it began in, "
                             "or during which the program closed the counters",
                             component);
    return -ENOMSG;
}
