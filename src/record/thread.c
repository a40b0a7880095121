/* A thread's life: its first marker, a change of settings, a fork and its end. */
#include "record/thread.h"

#include <errno.h>
#include <pthread.h>

#include "base/log.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/process.h"
#include "record/clear.h"
#include "record/delay.h"
#include "record/frames.h"
#include "record/late.h"
#include "record/life.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/source.h"
#include "record/stack.h"
#include "record/throttle.h"
#include "record/ticks.h"
#include "record/trace.h"

#define SMALLEST_MAPPING 4096
/* The host's own destructors, in the first round, may still end regions. Sanitizers take the
 * thread apart in the last. */
#define DETACHING_ROUND 2

static const uint32_t no_generation;
static const struct tim_thread newcomer = { .state = TIM_STATE_STALE,
                                            .generation = &no_generation };
static const struct tim_thread attaching = { .state = TIM_STATE_BUSY,
                                             .generation = &no_generation };

TIM_THREAD_LOCAL struct tim_local tim_local = { .self = (struct tim_thread *) &newcomer };

static TIM_THREAD_LOCAL bool has_given_up_tree;

static struct {
    uint32_t epoch;
    uint32_t count; /* of trees */
    struct tim_thread *main;
    bool main_is_vacant; /* a worker came first, so the main thread's tree is waiting for it */
    const struct tim_local *initializer;
    struct tim_thread *idle;
    const struct tim_thread *newest;
} threads;

static pthread_key_t exit_key;
static bool has_exit_key;

void *tim_thread_memory(size_t size)
{
    tim_budget_take(size / 2, TIM_NEED_ESSENTIAL); /* it replaces a table of half the size */
    return size < SMALLEST_MAPPING ? tim_allocate_forever(size) : tim_pages_allocate(size);
}

void tim_thread_memory_free(void *memory, size_t size)
{
    if (size >= SMALLEST_MAPPING)
        tim_pages_free(memory, size);
}

void tim_thread_update_fast_set(struct tim_thread *self)
{
    self->can_inline = self->measuring && tim_ticks_are_cycles && !self->overflow_levels;
    bool fast = self->can_inline && self->set && self->set->plain && !self->in_hook;
    self->fast_set = fast ? self->set->id : TIM_NO_SET;
}

/* The caller holds tim_lock. */
static void give_tree(struct tim_thread *self)
{
    if (threads.epoch != tim_fork_epoch()) {
        /* If the thread that forked has not recorded, the path is that of the main one. */
        if (threads.main && !self->inherited)
            self->inherited = tim_node_open_path(threads.main);
        threads.main = self;
        threads.main_is_vacant = false;
        threads.idle = NULL;
        threads.count = 0;
        threads.epoch = tim_fork_epoch();
    }
    self->epoch = threads.epoch;
    tim_node_reset_tree(self, threads.count++);
    tim_parent_reset(self, threads.main);
}

static struct tim_thread *create(void)
{
    struct tim_thread *self = tim_allocate_forever(TIM_ROUND_UP(sizeof *self, TIM_CACHE_LINE));
    if (!self || !(self->root = tim_allocate_forever(sizeof *self->root)) ||
        !tim_frames_create(self))
        return NULL;
    self->state = TIM_STATE_BUSY;
    self->generation = tim_fork_wiped_word();
    give_tree(self);
    self->older = threads.newest;
    TIM_PUBLISH(threads.newest, self);
    return self;
}

const struct tim_thread *tim_threads_newest(void)
{
    return TIM_ACQUIRE(threads.newest);
}

/* The first to record may be any worker of a parallel loop, which must not become the parent of
 * all later work. The caller holds tim_lock. */
static struct tim_thread *take_or_create(void)
{
    bool leads = TIM_LOAD(threads.initializer) == &tim_local || tim_is_main_thread();
    if (!threads.main && !leads) {
        threads.main_is_vacant = create() != NULL;
        return create();
    }
    if (threads.epoch != tim_fork_epoch())
        return create();
    if (threads.main_is_vacant && leads) {
        threads.main_is_vacant = false;
        return threads.main;
    }
    struct tim_thread *self = threads.idle;
    if (!self)
        return create();
    threads.idle = self->next_idle;
    return self;
}

static struct tim_thread *attach(void)
{
    tim_recorder_start();
    tim_threads_prepare();
    tim_lock();
    struct tim_thread *self = take_or_create();
    tim_unlock();
    if (!self) {
        tim_warn("out of memory; a thread records nothing until there is some");
        return NULL;
    }
    tim_stack_reset(self);
    self->destructor_round = 0;
    self->in_hook = false;
    if (has_exit_key)
        pthread_setspecific(exit_key, self);
    tim_sources_begin_thread();
    return self;
}

/* The parent's mapping is still here. It may be read, but nothing may lead to a write. */
static void adopt_after_fork(struct tim_thread *self)
{
    tim_frames_inherit(self);
    self->used_components = (struct tim_selection){ 0 };
    tim_lock();
    self->inherited = tim_node_open_path(self);
    give_tree(self);
    tim_unlock();
}

static void refresh(struct tim_thread *self)
{
    if (self->epoch != tim_fork_epoch())
        adopt_after_fork(self);
    self->is_delayed = tim_delay_is_running();
    self->generation = self->is_delayed ? &no_generation : tim_fork_wiped_word();
    self->ready_state = tim_recorder_generation();
    /* Closing advances the generation, and that one must never be reached. */
    if (tim_recorder_is_closed())
        self->ready_state = TIM_STATE_STALE;
    tim_late_catch_up(self);
    tim_clear_catch_up(self);
    tim_trace_follow_settings(self);
    tim_stack_forget_set(self);
}

TIM_COLD struct tim_thread *tim_thread_enter_slowly(void)
{
    if (tim_local.self->state == TIM_STATE_BUSY || tim_recorder_is_closed() ||
        tim_fork_memory_is_borrowed())
        return NULL;
    int saved_errno = errno;
    /* In one step, because a signal handler could attach the thread between two. */
    struct tim_thread *self = TIM_EXCHANGE(tim_local.self, (struct tim_thread *) &attaching);
    if (self == &newcomer)
        self = attach();
    if (self) {
        self->state = TIM_STATE_BUSY;
        refresh(self);
    }
    TIM_SIGNAL_FENCE();
    tim_local.self = self ? self : (struct tim_thread *) &newcomer;
    errno = saved_errno;
    return self;
}

struct tim_thread *tim_thread_enter_unless_ended(void)
{
    return has_given_up_tree && tim_local.self == &newcomer ? NULL : tim_thread_enter();
}

struct tim_thread *tim_thread_enter_as_main(void)
{
    TIM_STORE(threads.initializer, &tim_local);
    struct tim_thread *self = tim_thread_enter();
    TIM_STORE(threads.initializer, NULL);
    return self;
}

/* Returns whether the thread is now claimed. It is busy already if it was cancelled inside a
 * marker, or if a signal handler that interrupted one called exit. */
static bool enter_and_end_regions(struct tim_thread *self)
{
    if (tim_thread_enter()) {
        tim_region_close_all(self);
        tim_life_end_thread(self);
        return true;
    }
    if (self->state == TIM_STATE_BUSY && self->epoch == tim_fork_epoch() &&
        !tim_recorder_is_closed())
        tim_region_salvage(self);
    return false;
}

void tim_thread_end_regions(void)
{
    struct tim_thread *self = tim_local.self;
    if (self != &newcomer && enter_and_end_regions(self)) {
        tim_node_drop_index(self); /* the reports can use its memory */
        tim_thread_leave(self);
    }
}

static void detach(void *thread)
{
    struct tim_thread *self = thread;
    if (++self->destructor_round < DETACHING_ROUND && pthread_setspecific(exit_key, self) == 0)
        return;
    tim_sources_end_thread();
    if (tim_local.self != self || !enter_and_end_regions(self))
        return;
    tim_node_note_thread_end(self);
    if (self->appender.tree < TIM_OTHER_THREADS) {
        tim_pool_drain();
        tim_thread_leave(self);
        return;
    }
    tim_throttle_forget_all(self);
    tim_lock();
    tim_local.self = (struct tim_thread *) &newcomer;
    has_given_up_tree = true;
    self->next_idle = threads.idle;
    threads.idle = self;
    tim_unlock();
}

/* The thread that forked becomes the child's main one before a new thread can. */
static void lead_after_fork(void)
{
    struct tim_thread *self = tim_local.self == &newcomer ? NULL : tim_thread_enter();
    if (self)
        tim_thread_leave(self);
}

void tim_threads_prepare(void)
{
    static bool has_fork_handler;

    tim_fork_epoch(); /* its handler must come first */
    if (!TIM_EXCHANGE(has_fork_handler, true))
        pthread_atfork(NULL, NULL, lead_after_fork);
    /* An early key is among those that pthread_setspecific can hold without malloc. */
    tim_lock();
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, detach) == 0;
    tim_unlock();
}
