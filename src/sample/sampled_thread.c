#include "sample/sampled_thread.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/syscall.h"
#include "record/node.h"
#include "sample/blocked.h"
#include "sample/disguise.h"
#include "sample/signal_stack.h"

int64_t tim_sample_period_ns;

static TIM_THREAD_LOCAL struct tim_sampled_thread *adopted;
static TIM_THREAD_LOCAL bool has_ended;

static struct tim_sampled_thread *all;
static struct tim_sampled_thread *first_free;
static size_t unadopted;

struct tim_sampled_thread *tim_sampled_first(void)
{
    return TIM_ACQUIRE(all);
}

struct tim_sampled_thread *tim_sampled_self(void)
{
    return adopted && adopted->epoch == tim_fork_epoch() ? adopted : NULL;
}

static void start_accounts(struct tim_sampled_thread *thread, pid_t id)
{
    TIM_STORE(thread->charged_until_ns, tim_clock_ns(tim_thread_clock(id, TIM_CLOCK_EXACT)));
    TIM_STORE(thread->began_ns, tim_clock_ns(CLOCK_MONOTONIC));
    TIM_STORE(thread->wall_owed_ns, 0);
    TIM_FETCH_ADD(thread->serial, 1);
}

/* The caller holds tim_lock, as for the next two. */
static struct tim_sampled_thread *add(pid_t id)
{
    struct tim_sampled_thread *thread = first_free;
    if (thread) {
        first_free = thread->next_free;
    } else {
        if (!(thread = tim_allocate_forever(TIM_ROUND_UP(sizeof *thread, TIM_CACHE_LINE))))
            return NULL;
        thread->next = all;
        TIM_PUBLISH(all, thread);
    }
    thread->timers = (struct tim_thread_timers){ .event_fd = -1 };
    thread->epoch = tim_fork_epoch();
    thread->is_adopted = thread->stands_aside = false;
    thread->routine = NULL;
    thread->period_ns = thread->ticks_ns = thread->user_ticks_ns = thread->own_code_ns = 0;
    thread->blocked_with = 0;
    start_accounts(thread, id);
    TIM_PUBLISH(thread->id, id);
    unadopted++;
    return thread;
}

static void set_free(struct tim_sampled_thread *thread)
{
    unadopted -= !thread->is_adopted;
    TIM_STORE(thread->id, 0);
    TIM_STORE(thread->recorder, NULL);
    thread->next_free = first_free;
    first_free = thread;
}

static struct tim_sampled_thread *find(pid_t id)
{
    struct tim_sampled_thread *thread = all;
    while (thread && thread->id != id)
        thread = thread->next;
    return thread;
}

/* The recorder tells us of the thread's end, and its tree is where blocked time goes. */
static bool join_recorder(struct tim_thread **with_tree)
{
    struct tim_thread *self = tim_thread_enter_unless_ended();
    if (!self)
        return false;
    if (tim_blocked_is_watched() && !self->measuring)
        tim_node_begin_measuring(self);
    *with_tree = self->measuring ? self : NULL;
    tim_thread_leave(self);
    return true;
}

struct tim_sampled_thread *tim_sampled_adopt(void *context)
{
    if (adopted || has_ended || tim_fork_bypassed_libc() || tim_fork_memory_is_borrowed())
        return tim_sampled_self();
    pid_t id = (pid_t) TIM_SYSCALL(gettid, 0);
    struct tim_thread *recorder = NULL;
    if (!join_recorder(&recorder) && id != getpid())
        return NULL;
    tim_lock();
    struct tim_sampled_thread *own = adopted ? adopted : unadopted ? find(id) : NULL;
    own = own ? own : add(id);
    if (own && !own->is_adopted) {
        own->is_adopted = true;
        unadopted--;
        TIM_PUBLISH(own->recorder, recorder);
        tim_signal_stack_install(own, context);
        adopted = own;
        tim_sampled_retune(own);
    }
    tim_unlock();
    if (own && !context)
        tim_disguise_take_mask(own);
    return own;
}

void tim_sampled_retune(struct tim_sampled_thread *own)
{
    tim_lock();
    own->period_ns = own->stands_aside ? 0 : TIM_LOAD(tim_sample_period_ns);
    own->user_ns = 0;
    tim_timers_stop(&own->timers);
    if (own->period_ns)
        tim_timers_start(&own->timers, own->id, own->period_ns);
    tim_unlock();
}

void tim_sampled_refine(struct tim_sampled_thread *own)
{
    tim_lock();
    if (own->period_ns)
        tim_timers_refine(&own->timers, own->period_ns);
    tim_unlock();
}

/* A signal that stayed pending there could come out of the program's signalfd. */
static bool blocks_our_signal(pid_t id)
{
    static char status[4096];

    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", (int) id);
    tim_file_read_text(path, status, sizeof status);
    const char *mask = strstr(status, "\nSigBlk:");
    return mask && strtoull(mask + strlen("\nSigBlk:"), NULL, 16) >> (TIM_SAMPLE_SIGNAL - 1) & 1;
}

static void add_unknown_threads(void)
{
    static _Alignas(struct dirent64) char entries[4096];

    int fd = tim_file_open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return;
    for (long size; (size = TIM_SYSCALL(getdents64, fd, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const struct dirent64 *entry = (const void *) at;
            pid_t id = (pid_t) strtol(entry->d_name, NULL, 10);
            if (id > 0 && !find(id))
                add(id);
            at += entry->d_reclen;
        }
    }
    tim_file_close(fd);
}

void tim_sampled_start_all(void)
{
    tim_lock();
    add_unknown_threads();
    int64_t period_ns = TIM_LOAD(tim_sample_period_ns);
    for (struct tim_sampled_thread *thread = all; thread && period_ns; thread = thread->next) {
        if (!thread->id)
            continue;
        start_accounts(thread, thread->id);
        if (thread->is_adopted ? !TIM_LOAD(thread->stands_aside) : !blocks_our_signal(thread->id))
            tim_timers_start(&thread->timers, thread->id, period_ns);
    }
    tim_unlock();
}

void tim_sampled_end(struct tim_sampled_thread *own)
{
    tim_lock();
    tim_timers_stop(&own->timers);
    tim_unlock(); /* a last signal may arrive here */
    tim_disguise_return_mask(own);
    tim_lock();
    tim_timers_stop(&own->timers);
    tim_signal_stack_remove(own);
    adopted = NULL;
    has_ended = true;
    set_free(own);
    tim_unlock();
}

void tim_sampled_forget(struct tim_sampled_thread *thread, uint32_t serial)
{
    tim_lock();
    if (thread->id && thread->serial == serial && !thread->is_adopted) {
        tim_timers_stop(&thread->timers);
        set_free(thread);
    }
    tim_unlock();
}

/* The child has none of the timers and events. */
void tim_sampled_after_fork(void)
{
    tim_lock();
    first_free = NULL;
    for (struct tim_sampled_thread *thread = all; thread; thread = thread->next) {
        thread->watch = NULL;
        if (thread != adopted)
            set_free(thread);
    }
    unadopted = 0;
    struct tim_sampled_thread *own = adopted;
    if (own) {
        own->id = getpid();
        own->epoch = tim_fork_epoch();
        own->timers = (struct tim_thread_timers){ .event_fd = -1 };
        own->ticks_ns = own->user_ticks_ns = own->own_code_ns = 0;
        own->recorder = NULL;
        start_accounts(own, own->id);
    }
    has_ended = false;
    tim_unlock();
    if (own) {
        join_recorder(&own->recorder);
        tim_sampled_retune(own);
    } else if (TIM_LOAD(tim_sample_period_ns)) {
        tim_sampled_adopt(NULL);
    }
}
