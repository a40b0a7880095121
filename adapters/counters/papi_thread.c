#include "counters/papi_thread.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "common/adapter.h"
#include "counters/papi_descriptors.h"
#include "counters/papi_plan.h"

#define MOST_SETS 16
#define OVERFLOW_SIGNAL (SIGRTMIN + 2)
#define IN_RAW_CLONE "PAPI cannot count in the child of a raw clone; perf_event can"

struct thread {
    struct tim_holder holder;
    size_t event_count; /* of the plan, when the sets were made */
    size_t set_count;
    struct {
        int handle;
        int component;
    } sets[MOST_SETS];
    int64_t earlier[TIM_MOST_EVENTS]; /* counted by sets that have been replaced */
    int64_t overflows;
    bool blocks_overflows;
};

static TIM_PER_THREAD struct thread *own;
static TIM_PER_THREAD bool is_calling_papi;
static TIM_PER_THREAD bool has_given_way;

/* Under the lock. */
static bool has_begun;
static bool program_uses_papi;
static uint32_t first_epoch;
static struct thread *attached; /* all threads share it */
/* Changes only while no thread is reading. */
static bool is_shut_down;

static void count_overflow(int set, void *address, long long vector, void *context)
{
    (void) set, (void) address, (void) vector, (void) context;
    if (own)
        __atomic_fetch_add(&own->overflows, 1, __ATOMIC_RELAXED);
}

static bool are_intact(const struct tim_holder *holder)
{
    for (size_t i = 0; i < holder->descriptor_count; i++)
        if (!tim_descriptor_is_intact(&holder->descriptors[i]))
            return false;
    return true;
}

/* Unless it multiplexes, PAPI reads only the first, which leads the group. */
static bool may_be_read(const struct tim_holder *holder)
{
    for (size_t i = 0; i < holder->descriptor_count && (i == 0 || tim_papi_plan.multiplexes); i++)
        if (!tim_descriptor_may_be_read(&holder->descriptors[i]))
            return false;
    return true;
}

static int64_t whole_number(const struct tim_papi_event *event, long long value)
{
    double real;
    memcpy(&real, &value, sizeof real);
    return !event->is_real ? value : real > -0x1p62 && real < 0x1p62 ? (int64_t) real : 0;
}

static bool read_sets(struct thread *thread, int64_t *counts)
{
    if (!may_be_read(&thread->holder))
        return false;
    for (size_t set = 0; set < thread->set_count; set++) {
        long long values[TIM_MOST_EVENTS], *value = values;
        if (tim_papi.PAPI_read(thread->sets[set].handle, values) != PAPI_OK)
            return false;
        for (size_t i = 0; i < thread->event_count; i++)
            if (tim_papi_plan.events[i].component == thread->sets[set].component)
                counts[i] = thread->earlier[i] + whole_number(&tim_papi_plan.events[i], *value++);
    }
    return true;
}

/* Stopping a set acts on its descriptors, which may by now be the program's or the parent's.
 * Unregistering makes PAPI forget it without that, but also all the program's sets. */
static void close_sets(struct thread *thread)
{
    bool can_stop = tim_holder_is_ours(&thread->holder) && are_intact(&thread->holder);
    for (size_t i = 0; i < thread->set_count && can_stop && !is_shut_down; i++) {
        tim_papi.PAPI_stop(thread->sets[i].handle, NULL);
        tim_papi_destroy_set(&thread->sets[i].handle);
    }
    if (thread->set_count && !can_stop && !is_shut_down && !program_uses_papi)
        tim_papi.PAPI_unregister_thread();
    tim_holder_close(&thread->holder);
    thread->set_count = thread->event_count = 0;
}

static int start_set(struct thread *thread, int component)
{
    for (size_t i = 0; i < thread->set_count; i++)
        if (thread->sets[i].component == component)
            return PAPI_OK;
    int set = PAPI_NULL;
    int error = thread->set_count < MOST_SETS
                    ? tim_papi_plan_create_set(component, thread->event_count, &set)
                    : PAPI_ECOUNT;
    if (!error && tim_papi_plan.overflow && !thread->blocks_overflows && thread->set_count == 0)
        error = tim_papi.PAPI_overflow(set, tim_papi_plan.events[0].code, tim_papi_plan.overflow, 0,
                                       count_overflow);
    if (error || (error = tim_papi.PAPI_start(set))) {
        tim_papi_destroy_set(&set);
        return error;
    }
    thread->sets[thread->set_count].handle = set;
    thread->sets[thread->set_count++].component = component;
    return PAPI_OK;
}

static void give_way(void)
{
    has_given_way = true;
    tim_papi_complain("the program uses PAPI itself, so timemory stops using it in those threads; "
                      "perf_event can count beside it");
}

static int open_sets(struct thread *thread)
{
    if (tim_papi_plan.overflow && thread->blocks_overflows)
        tim_papi_complain("TIMEMORY_PAPI_OVERFLOW has no effect in threads that block its signal");
    struct tim_papi_opening opening;
    bool has_room = tim_papi_opening_begin(&opening);
    int error = has_room ? tim_papi.PAPI_register_thread() : PAPI_ECOUNT;
    thread->event_count = tim_papi_plan.event_count;
    for (size_t i = 0; i < thread->event_count && !error; i++)
        error = start_set(thread, tim_papi_plan.events[i].component);
    tim_papi_opening_end(&opening, &thread->holder, tim_papi_plan.overflow);
    if (!error)
        return 0;
    close_sets(thread);
    if (error == PAPI_EISRUN)
        give_way();
    else
        tim_papi_complain("PAPI misses laps of a thread: %s",
                          has_room ? tim_papi.PAPI_strerror(error)
                                   : "too few descriptors are free; raise 'ulimit -n'");
    return -ENOMSG;
}

/* Under the lock. If only the plan has grown, the series goes on, for the laps under way. */
static int renew_sets(struct thread *thread)
{
    int64_t counts[TIM_MOST_EVENTS] = { 0 };
    uint64_t series = thread->holder.series;
    bool goes_on = series && read_sets(thread, counts);
    close_sets(thread);
    memcpy(thread->earlier, counts, sizeof counts);
    int error = open_sets(thread);
    if (error)
        return error;
    read_sets(thread, counts); /* takes the page faults of a first reading */
    if (goes_on)
        thread->holder.series = series;
    else
        tim_holder_begin_series(&thread->holder);
    return 0;
}

static void lock(void)
{
    tim_holders_lock();
    is_calling_papi = true;
}

void tim_papi_leave(void)
{
    is_calling_papi = false;
    tim_holders_unlock();
    tim_papi_exit_if_failed();
}

/* In such a child, locks of libc or of PAPI may be held for ever. */
static const char *check_process(void)
{
    if (tim_recorder()->fork_bypassed_libc())
        return IN_RAW_CLONE;
    if (program_uses_papi && tim_recorder()->fork_epoch() != first_epoch)
        return "PAPI cannot count in the child of a program that uses it too; perf_event can";
    return is_shut_down ? "the program has shut PAPI down; perf_event can count without it" : NULL;
}

static bool try_to_read(struct thread *thread, struct tim_papi_reading *reading)
{
    reading->series = thread->holder.series;
    reading->counts[TIM_PAPI_OVERFLOWS] = __atomic_load_n(&thread->overflows, __ATOMIC_RELAXED);
    return !is_shut_down && reading->series &&
           thread->event_count == __atomic_load_n(&tim_papi_plan.event_count, __ATOMIC_ACQUIRE) &&
           read_sets(thread, reading->counts);
}

static int read_slowly(struct thread *thread, struct tim_papi_reading *reading)
{
    /* An overflow stops the counter until its signal has been handled. */
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    thread->blocks_overflows = sigismember(&blocked, OVERFLOW_SIGNAL);
    lock();
    const char *problem = check_process();
    if (!problem && tim_papi_plan.target && !tim_holder_is_ours((struct tim_holder *) attached))
        attached = tim_holder_create(sizeof *attached);
    if (tim_papi_plan.target)
        thread = attached;
    else if (tim_papi_plan.has_one_thread && !pthread_equal(tim_papi_plan.thread, pthread_self()))
        problem = "PAPI counts only in the first thread, because TIMEMORY_PAPI_THREADING is off";

    int error = problem ? -ENOMSG : thread ? 0 : -ENOMEM;
    if (problem) {
        tim_recorder()->warn("%s", problem);
        has_given_way = true;
    }
    if (!error && !try_to_read(thread, reading) && !(error = renew_sets(thread)) &&
        !try_to_read(thread, reading))
        error = -EIO;
    tim_papi_leave();
    return error;
}

int tim_papi_read(struct tim_papi_reading *reading)
{
    struct thread *thread = own;
    if (!thread || !tim_holder_is_ours(&thread->holder))
        return -ESRCH;
    if (has_given_way)
        return -ENOMSG;
    if (is_calling_papi) /* a signal handler has interrupted a reading */
        return -EBUSY;
    is_calling_papi = true;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tim_holder_enter(&thread->holder);
    bool is_read = try_to_read(thread, reading);
    tim_holder_leave(&thread->holder);
    pthread_setcancelstate(cancel_state, NULL);
    is_calling_papi = false;
    return is_read ? 0 : read_slowly(thread, reading);
}

static void release_thread(void)
{
    struct thread *thread = own;
    if (!thread)
        return;
    if (!check_process())
        close_sets(thread);
    own = NULL;
    tim_holder_destroy(&thread->holder);
}

void tim_papi_end_thread(const struct timemory_component *component)
{
    (void) component;
    if (!own || tim_recorder()->is_ending_abruptly()) /* PAPI would call free */
        return;
    lock();
    release_thread();
    if (!check_process() && !program_uses_papi && !tim_papi_plan.target)
        tim_papi.PAPI_unregister_thread();
    is_calling_papi = false;
    tim_holders_unlock();
}

void tim_papi_begin_thread(const struct timemory_component *component)
{
    if (own && tim_holder_is_ours(&own->holder))
        return;
    tim_papi_end_thread(component);
    own = tim_holder_create(sizeof *own);
}

enum program_call {
    PREPARES,
    INITIALIZES,
    UNREGISTERS,
    STARTS,
    SHUTS_DOWN
};

/* Runs before the program's call. Its PAPI_start would fail while a set of ours is running. */
static bool see(enum program_call call)
{
    if (is_calling_papi)
        return false;
    int saved_errno = errno;
    lock();
    /* In a forked child, PAPI starts afresh. */
    if (call == INITIALIZES && tim_recorder()->fork_epoch() != first_epoch)
        call = SHUTS_DOWN;
    bool is_inherited = own && !tim_holder_is_ours(&own->holder);
    if (own && (call >= UNREGISTERS || is_inherited) && !check_process())
        close_sets(own);
    program_uses_papi = true;
    if (call == STARTS && own)
        give_way();
    has_given_way |= call == STARTS;
    if (call == SHUTS_DOWN) {
        tim_holders_pause();
        is_shut_down = true;
        tim_holders_resume();
    }
    tim_papi_leave();
    errno = saved_errno;
    return false;
}

#define OBSERVER(name, call)                                         \
    static bool name(const uintptr_t *arguments, const void *caller) \
    {                                                                \
        (void) arguments, (void) caller;                             \
        return see(call);                                            \
    }
OBSERVER(see_creation, PREPARES)
OBSERVER(see_initialization, INITIALIZES)
OBSERVER(see_unregistering, UNREGISTERS)
OBSERVER(see_start, STARTS)
OBSERVER(see_shutdown, SHUTS_DOWN)

static void observe_program(void)
{
    static bool is_observing;

    const struct timemory_unstable *recorder = tim_recorder();
    if (__atomic_exchange_n(&is_observing, true, __ATOMIC_RELAXED))
        return;
    recorder->observe("PAPI_create_eventset", see_creation);
    recorder->observe("PAPI_library_init", see_initialization);
    recorder->observe("PAPI_unregister_thread", see_unregistering);
    recorder->observe("PAPI_start", see_start);
    recorder->observe("PAPI_shutdown", see_shutdown);
}

const char *tim_papi_enter(void)
{
    const char *problem = tim_recorder()->fork_bypassed_libc() ? IN_RAW_CLONE : tim_papi_bind();
    if (!problem) {
        observe_program();
        tim_papi_begin_thread(NULL);
    }
    lock();
    if (!problem && !has_begun) {
        first_epoch = tim_recorder()->fork_epoch();
        program_uses_papi |= tim_papi.PAPI_is_initialized() != PAPI_NOT_INITED;
    }
    if (problem || (problem = check_process()) || (!has_begun && (problem = tim_papi_initialize())))
        return problem;
    tim_papi.PAPI_register_thread();
    if (!has_begun)
        tim_papi_plan_begin();
    has_begun = true;
    return NULL;
}
