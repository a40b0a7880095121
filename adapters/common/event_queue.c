/* The lock is not held while an event is recorded or awaited: the device may be waiting for
 * another thread, which must be able to end its regions. */
#include "common/event_queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "common/basics.h"
#include "common/event_pool.h"
#include "common/libc.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* A kernel may be meant to run until its process ends. */
#define PATIENCE_SECONDS 10
#define LONGEST_NAP_NS 4000000

struct tim_event_lap {
    int64_t ns;
    uint64_t holds; /* its waiting intervals, and one until it is closed */
    bool is_lost;
    const struct timemory_component *component; /* NULL if it has no row */
    struct timemory_origin origin;
    struct tim_event_account *account;
    LIST_ENTRY(tim_event_lap) link;
};

struct ended {
    struct tim_event_lap *lap;
    struct tim_gpu_context context;
    void *begin, *end;
    uint64_t number;
    TAILQ_ENTRY(ended) link;
};

static const struct tim_event_calls *const vendor = &tim_event_calls;

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static TAILQ_HEAD(, ended) queue = TAILQ_HEAD_INITIALIZER(queue);
static uint64_t queued, finished;
static uint64_t length_to_sweep;
static uint64_t given_up_until;

static uint32_t owner; /* the fork epoch */
static bool has_exit_handler;
static bool has_exited;
static __thread uint64_t thread_records;

static bool is_forked(void)
{
    return LOAD(owner) && LOAD(owner) != tim_recorder()->fork_epoch();
}

/* False also if a signal handler has interrupted this thread's own use of it. */
static bool lock(void)
{
    return LOAD(owner) && !is_forked() && !tim_recorder()->is_ending_abruptly() &&
           pthread_mutex_lock(&mutex) == 0;
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static int open_calls(int *saved, bool is_ending)
{
    if (is_forked())
        return TIM_EVENT_FORKED;
    if (LOAD(has_exited) || tim_recorder()->is_ending_abruptly())
        return TIM_EVENT_NO_CONTEXT;
    return vendor->open(saved, is_ending);
}

static const char *cause_of(int error)
{
    switch (error) {
    case TIM_EVENT_NO_CONTEXT:
        return "were not read when their context ended; finalize timemory before resetting a "
               "device";
    case TIM_EVENT_NOT_READY:
        return "the device has not finished";
    case TIM_EVENT_CAPTURED:
        return "begin or end while their stream is captured into a graph";
    case TIM_EVENT_UNREAD_ERROR:
        return "begin, end or are read before the program has fetched its last error";
    case TIM_EVENT_FORKED:
        return "run in a process that was forked after the GPU was first used";
    case TIM_EVENT_UNMATCHED:
        return "lack the mark_begin or the mark_end of a stream";
    default:
        return "find no room, since too many are waiting for the device";
    }
}

void tim_events_explain_loss(int error)
{
    if (error > 0)
        tim_recorder()->warn("%s leaves out the laps that fail with %s", vendor->component,
                             vendor->error_name(error));
    else
        tim_recorder()->warn("%s leaves out the laps that %s", vendor->component, cause_of(error));
}

static void release(struct tim_event_lap *lap)
{
    if (--lap->holds > 0)
        return;
    if (lap->component && !lap->is_lost) {
        union timemory_number ns = { lap->ns };
        struct timemory_late_lap late = { lap->origin, lap->component, .values = &ns };
        tim_recorder()->add_late_laps(&late, 1);
    }
    if (lap->account) {
        lap->account->ns += lap->is_lost ? 0 : lap->ns;
        lap->account->lost_laps += lap->is_lost;
        LIST_REMOVE(lap, link);
    }
    free(lap);
}

static int read_interval(const struct ended *interval, float *ms)
{
    int saved;
    int error = vendor->exists(interval->context) ? vendor->enter(interval->context, &saved)
                                                  : TIM_EVENT_NO_CONTEXT;
    if (error)
        return error;
    error = vendor->elapsed(ms, interval->begin, interval->end);
    vendor->leave(saved);
    return error;
}

static bool try_to_finish(struct ended *interval)
{
    float ms = 0;
    int error = read_interval(interval, &ms);
    if (error == TIM_EVENT_NOT_READY)
        return false;
    if (error) {
        tim_events_explain_loss(error);
        interval->lap->is_lost = true;
    } else if (ms > 0) { /* an event on the idle stream may be the later one */
        interval->lap->ns += (int64_t) ((double) ms * 1e6 + 0.5);
    }
    tim_event_give(interval->context, interval->begin);
    tim_event_give(interval->context, interval->end);
    TAILQ_REMOVE(&queue, interval, link);
    STORE(finished, finished + 1);
    release(interval->lap);
    free(interval);
    return true;
}

/* A slow stream holds up the queue, so all of it is swept each time that its length has doubled. */
static void collect(bool sweeps)
{
    sweeps |= queued - finished > length_to_sweep;
    for (struct ended *interval = TAILQ_FIRST(&queue), *next; interval; interval = next) {
        next = TAILQ_NEXT(interval, link);
        if (!try_to_finish(interval) && !sweeps)
            break;
    }
    uint64_t doubled = 2 * (queued - finished) + 16;
    if (sweeps || doubled < length_to_sweep)
        length_to_sweep = doubled;
}

/* For the account's laps, or without one for the intervals before `until`. */
static bool is_waiting(const struct tim_event_account *account, uint64_t until)
{
    const struct ended *first = TAILQ_FIRST(&queue);
    return account ? !LIST_EMPTY(&account->waiting) : first && first->number < until;
}

static int look(const struct tim_event_account *account, uint64_t until, bool is_ending)
{
    int saved;
    if (!lock())
        return 0;
    int error = 0;
    if (is_waiting(account, until) && !(error = open_calls(&saved, is_ending))) {
        collect(true);
        vendor->close(saved);
        error = is_waiting(account, until) ? TIM_EVENT_NOT_READY : 0;
    }
    unlock();
    return error;
}

static int64_t nap(int64_t waited_ns)
{
    struct timespec time = { .tv_nsec = 10000 + waited_ns / 8 };
    if (time.tv_nsec > LONGEST_NAP_NS)
        time.tv_nsec = LONGEST_NAP_NS;
    nanosleep(&time, NULL);
    return time.tv_nsec;
}

/* The vendors' own ways of waiting have no time limit. */
static void wait_for(const struct tim_event_account *account, bool is_ending)
{
    uint64_t until = LOAD(queued), progress = LOAD(finished);
    int error, cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int64_t waited = 0; (error = look(account, until, is_ending)) == TIM_EVENT_NOT_READY;
         waited += nap(waited)) {
        if (account)
            continue;
        if (progress != LOAD(finished) && LOAD(finished) <= until)
            waited = 0;
        progress = LOAD(finished);
        if (waited > PATIENCE_SECONDS * INT64_C(1000000000) || until == LOAD(given_up_until)) {
            STORE(given_up_until, until);
            break;
        }
    }
    pthread_setcancelstate(cancel_state, NULL);
    if (error)
        tim_events_explain_loss(error);
}

void tim_events_settle(enum timemory_occasion occasion)
{
    if (is_forked() || LOAD(has_exited))
        return;
    if (occasion != TIMEMORY_ABRUPT_END) {
        timemory_gotcha_suppress(true);
        wait_for(NULL, occasion == TIMEMORY_END);
        timemory_gotcha_suppress(false);
    } else if (LOAD(queued) != LOAD(finished)) {
        tim_recorder()->warn("%s lacks its latest laps, since the process did not call exit",
                             vendor->component);
    }
}

static void settle_at_exit(void)
{
    tim_events_settle(TIMEMORY_END);
    STORE(has_exited, true);
}

/* Handlers run in reverse order, and the vendor has added those that shut it down. */
void tim_events_claim(void)
{
    if (!LOAD(owner))
        STORE(owner, tim_recorder()->fork_epoch());
    if (!LOAD(has_exit_handler) && !__atomic_exchange_n(&has_exit_handler, true, __ATOMIC_ACQ_REL))
        atexit(settle_at_exit);
}

#define LOCKED(call) (lock() ? unlock_with(call) : TIM_EVENT_NO_ROOM)

static int unlock_with(int result)
{
    unlock();
    return result;
}

static int take_event(struct tim_gpu_context context, void **event)
{
    int error = tim_event_take(context, event);
    if (error != TIM_EVENT_NO_ROOM)
        return error;
    collect(false);
    return tim_event_take(context, event);
}

/* After a failure the event may still have been taken. */
static int record(struct tim_gpu_context context, void *stream, bool is_idle, void **event)
{
    int saved;
    int error = vendor->enter(context, &saved);
    if (error)
        return error;
    if (is_idle)
        error = LOCKED(tim_event_idle_stream(context, &stream));
    if (!error && !(error = LOCKED(take_event(context, event))))
        error = vendor->record(*event, stream);
    vendor->leave(saved);
    thread_records++;
    return error;
}

static int record_first(struct tim_interval *interval, bool is_idle)
{
    int error = vendor->context_of(interval->stream, &interval->context);
    if (error)
        return error;
    tim_events_claim();
    return record(interval->context, interval->stream, is_idle, &interval->event);
}

void tim_interval_abandon(struct tim_interval *interval)
{
    if (interval->event && lock()) {
        tim_event_give(interval->context, interval->event);
        unlock();
    }
    interval->event = NULL;
}

int tim_interval_begin(struct tim_interval *interval, void *stream)
{
    *interval = (struct tim_interval){ stream, .host_ns = tim_monotonic_ns(),
                                       .thread_records = thread_records };
    int saved;
    int error = open_calls(&saved, false);
    if (!error) {
        error = record_first(interval, false);
        vendor->close(saved);
    }
    if (error)
        tim_interval_abandon(interval);
    return error == TIM_EVENT_NO_CONTEXT ? 0 : error;
}

/* Without its first event, the host's clock measures up to now, and the device's from there on. */
static int record_last(struct tim_interval *interval, void **event, int64_t *host_part)
{
    if (interval->event && !vendor->exists(interval->context)) {
        interval->event = NULL;
        if (!tim_is_default_stream(interval->stream))
            return TIM_EVENT_NO_CONTEXT;
    }
    if (!interval->event) {
        int error = record_first(interval, true);
        if (error)
            return error;
        *host_part = tim_monotonic_ns() - interval->host_ns;
    }
    return record(interval->context, interval->stream, false, event);
}

/* `end` is NULL if the host's part is all. */
static int add(struct tim_event_lap **lap, struct tim_interval *interval, void *end,
               int64_t host_part)
{
    if (!*lap && (*lap = calloc(1, sizeof **lap)))
        (*lap)->holds = 1;
    struct ended *ended = *lap && end ? malloc(sizeof *ended) : NULL;
    if (!*lap || (end && !ended))
        return TIM_EVENT_NO_ROOM;
    (*lap)->ns += host_part;
    if (ended) {
        collect(false);
        *ended = (struct ended){ *lap, interval->context, interval->event, end, .number = queued };
        TAILQ_INSERT_TAIL(&queue, ended, link);
        STORE(queued, queued + 1);
        (*lap)->holds++;
        interval->event = NULL;
    }
    return 0;
}

int tim_interval_end(struct tim_interval *interval, struct tim_event_lap **lap)
{
    bool had_context = interval->event || interval->thread_records != thread_records;
    void *end = NULL;
    int64_t host_part = 0;
    int saved;
    int error = open_calls(&saved, false);
    if (!error) {
        error =
            record_last(interval, &end, &host_part) ?: LOCKED(add(lap, interval, end, host_part));
        vendor->close(saved);
    }
    if (error && end)
        tim_interval_abandon(&(struct tim_interval){ .context = interval->context, .event = end });
    /* A context that has ended has no work left. */
    if (error == TIM_EVENT_NO_CONTEXT && had_context && lock())
        error = unlock_with(add(lap, interval, NULL, tim_monotonic_ns() - interval->host_ns));
    tim_interval_abandon(interval);
    return error;
}

void tim_event_lap_close(struct tim_event_lap *lap, const struct timemory_instance *instance,
                         struct tim_event_account *account)
{
    if (!lock())
        return;
    if (tim_recorder()->capture_row(&lap->origin, instance))
        lap->component = instance->component;
    lap->account = account;
    LIST_INSERT_HEAD(&account->waiting, lap, link);
    release(lap);
    unlock();
}

void tim_event_lap_abandon(struct tim_event_lap *lap)
{
    if (lap && lock()) {
        release(lap);
        unlock();
    }
}

void tim_event_account_take(struct tim_event_account *account, int64_t *ns, uint64_t *lost_laps)
{
    *ns = 0;
    *lost_laps = 0;
    wait_for(account, false);
    if (!lock())
        return;
    *ns = account->ns;
    *lost_laps = account->lost_laps;
    for (struct tim_event_lap *lap = LIST_FIRST(&account->waiting); lap; lap = LIST_NEXT(lap, link))
        ++*lost_laps;
    unlock();
    tim_event_account_clear(account);
}

void tim_event_account_clear(struct tim_event_account *account)
{
    if (!lock())
        return;
    for (struct tim_event_lap *lap = LIST_FIRST(&account->waiting); lap; lap = LIST_NEXT(lap, link))
        lap->account = NULL;
    *account = (struct tim_event_account){ 0 };
    unlock();
}
