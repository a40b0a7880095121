/* When the heap is measured, and each thread's part in that. */
#include "intercept/heap.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "intercept/hook.h"
#include "os/fork.h"
#include "record/life.h"
#include "record/recorder.h"
#include "record/source.h"
#include "settings/settings.h"

TIM_THREAD_LOCAL struct tim_heap_local tim_heap_local;
uint32_t tim_heap_users;

/* One bit of tim_heap_users. The others count the threads on which a lap is running. */
#define BY_SETTING 1U
#define BY_THREAD 2U

static void adopt_after_fork(void)
{
    static uint32_t epoch;

    if (TIM_ACQUIRE(epoch) == tim_fork_epoch())
        return;
    tim_lock();
    if (epoch != tim_fork_epoch()) {
        struct tim_heap_thread *own = tim_heap_local.own;
        tim_ledger_adopt(own ? &own->ledger : NULL);
        tim_heap_process_begin(TIM_LOAD(tim_heap_level.bytes));
        TIM_STORE(tim_heap_users, (TIM_LOAD(tim_heap_users) & BY_SETTING) |
                                      (own && own->keeps_counting_on ? BY_THREAD : 0));
        TIM_PUBLISH(epoch, tim_fork_epoch());
    }
    tim_unlock();
}

/* Before the child can start a thread, which would not know whose ledger is still in use. */
static void lead_after_fork(void)
{
    if (!tim_heap_local.is_busy)
        adopt_after_fork();
}

TIM_COLD struct tim_heap_thread *tim_heap_catch_up(struct tim_thread *self)
{
    adopt_after_fork();
    struct tim_heap_thread *own = tim_heap_local.own;
    if (!own && !tim_heap_local.has_ended) {
        tim_life_before_use(self, &tim_component_memory_allocations); /* to hear of its end */
        own = tim_heap_local.own = (struct tim_heap_thread *) tim_ledger_open(sizeof *own);
        if (own)
            own->keeps_counting_on = false;
    }
    if (own) {
        memset(own->rows, 0, sizeof own->rows);
        memset(own->buckets, 0, sizeof own->buckets);
        own->generation = self->ready_state;
        own->level_to_publish = 0;
    }
    return own;
}

/* While the setting is on, threads leave the shared count alone. */
static void count_as_user(struct tim_heap_thread *own, bool is_user)
{
    if (is_user != own->keeps_counting_on)
        TIM_FETCH_ADD(tim_heap_users, is_user ? BY_THREAD : -BY_THREAD);
    own->keeps_counting_on = is_user;
}

static int start_lap(struct tim_heap_lap *lap)
{
    struct tim_thread *self = tim_local.self;
    if (self->state != TIM_STATE_BUSY || !self->root)
        return -ESHUTDOWN;
    if (tim_heap_local.is_busy)
        return -EBUSY;
    if (!tim_heap_hooks_install())
        return -ENOTSUP;
    tim_heap_set_busy(true);
    struct tim_heap_thread *own = tim_heap_local.own;
    if (!own || own->generation != self->ready_state)
        own = tim_heap_catch_up(self);
    int result = tim_ledger_start_lap(own ? &own->ledger : NULL, lap);
    if (result == 0 && !(TIM_LOAD(tim_heap_users) & BY_SETTING))
        count_as_user(own, true);
    tim_heap_set_busy(false);
    return result;
}

static int stop_lap(struct tim_heap_lap *lap, int64_t values[TIM_HEAP_VALUES])
{
    if (tim_heap_local.is_busy) {
        lap->ledger = NULL;
        return -EBUSY;
    }
    tim_heap_set_busy(true);
    struct tim_heap_thread *own = tim_heap_local.own;
    int result = tim_ledger_stop_lap(own ? &own->ledger : NULL, lap, values);
    if (own && own->ledger.span_count == 0)
        count_as_user(own, false);
    tim_heap_set_busy(false);
    return result;
}

static void end_thread(void)
{
    struct tim_heap_thread *own = tim_heap_local.own;
    if (!own || tim_heap_local.is_busy)
        return;
    tim_heap_set_busy(true);
    adopt_after_fork();
    tim_heap_local.own = NULL;
    tim_heap_local.has_ended = true;
    count_as_user(own, false);
    tim_ledger_close(&own->ledger);
    tim_heap_set_busy(false);
}

TIM_HIDDEN const struct tim_heap_meter tim_heap_meter = { start_lap, stop_lap, end_thread,
                                                          tim_heap_hooks_are_impossible };

static void publish_process(bool is_last)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    adopt_after_fork();
    int64_t level;
    int64_t highest;
    tim_ledger_survey(&level, &highest);
    tim_heap_process_publish(self, level, highest, is_last);
    tim_thread_leave(self);
}

static void follow_settings(void)
{
    bool wanted = tim_setting_flag(TIM_SETTING_MALLOC) && tim_setting_flag(TIM_SETTING_ENABLED) &&
                  tim_heap_hooks_install();
    if (wanted == (TIM_LOAD(tim_heap_users) & BY_SETTING))
        return;
    /* This opens the profile, which may start a thread: better here than inside the allocator's
     * callers, whose locks we do not know. */
    publish_process(false);
    if (wanted)
        __atomic_fetch_or(&tim_heap_users, BY_SETTING, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(&tim_heap_users, ~BY_SETTING, __ATOMIC_RELAXED);
}

static void finish(void)
{
    /* A forked child that has done nothing gets no profile. */
    if (tim_heap_measures_process() && (tim_store_is_open() || !tim_fork_is_child()))
        publish_process(true);
}

void tim_heap_prepare_for_forks(void)
{
    adopt_after_fork();
    pthread_atfork(NULL, NULL, lead_after_fork);
}

bool tim_heap_measures_process(void)
{
    return TIM_LOAD(tim_heap_users) & BY_SETTING;
}

const struct tim_source tim_source_heap = { .variable = "TIMEMORY_MALLOC",
                                            .follow_settings = follow_settings,
                                            .finish = finish };
