#include "cuda/cupti/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "cuda/cupti/injection.h"
#include "cuda/cupti/no_device.h"
#include "cuda/driver.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

#define TELLS_OF_FATAL_ERRORS (CUPTI_API_VERSION >= 20) /* CUDA 12.2 */

static struct {
    TIM_POINTER_TO(cuptiSubscribe);
    TIM_POINTER_TO(cuptiUnsubscribe);
    TIM_POINTER_TO(cuptiEnableCallback);
    TIM_POINTER_TO(cuptiGetCallbackName);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiSubscribe), TIM_NEEDED(cupti, cuptiUnsubscribe),
                TIM_NEEDED(cupti, cuptiEnableCallback), TIM_NEEDED(cupti, cuptiGetCallbackName)),
};

static struct {
    TIM_POINTER_TO(cuDriverGetVersion);
} driver;
static struct tim_binding driver_binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuDriverGetVersion)),
};

static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t settling = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static CUpti_SubscriberHandle subscriber;
static struct tim_cupti_listener *listeners;
static uint32_t epoch; /* of the process that first tried to subscribe */
static const char *obstacle;
/* CUDA has been seen to work, and an exit handler of ours will run before it shuts down. */
static bool is_alive;
static bool has_exited;
static __thread bool is_in_listener;

static bool is_forked(void)
{
    return LOAD(epoch) && LOAD(epoch) != tim_recorder()->fork_epoch();
}

bool tim_cupti_is_usable(void)
{
    return LOAD(epoch) && !is_forked() && !LOAD(obstacle);
}

enum stage {
    SO_FAR,
    LAST,
    EXITING,
    LEAVING
};

static void leave(void)
{
    STORE(obstacle, "the program uses CUPTI itself");
    for (const struct tim_cupti_listener *one = LOAD(listeners); one; one = one->next)
        if (one->leave)
            one->leave();
    cupti.cuptiUnsubscribe(subscriber);
    tim_no_device_forget();
    tim_recorder()->warn("the program has started a profiler of its own, and CUPTI serves one at a "
                         "time; the cupti components measure nothing from there on");
}

/* With NULL, all of them. */
static void settle_listeners(const struct tim_cupti_listener *only, enum stage stage)
{
    /* The lock is this thread's already if a signal handler has called exit. */
    if (!tim_cupti_is_usable() || pthread_mutex_lock(&settling) != 0)
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool was_in_listener = is_in_listener;
    is_in_listener = true;
    timemory_gotcha_suppress(true);
    for (const struct tim_cupti_listener *one = LOAD(listeners); one; one = one->next)
        if (one->settle && (!only || one == only) && LOAD(is_alive) && !LOAD(obstacle))
            one->settle(stage != SO_FAR);
    if (stage == EXITING)
        STORE(is_alive, false);
    if (stage == LEAVING && !LOAD(obstacle))
        leave();
    timemory_gotcha_suppress(false);
    is_in_listener = was_in_listener;
    pthread_mutex_unlock(&settling);
    pthread_setcancelstate(cancel_state, NULL);
}

void tim_cupti_settle_one(const struct tim_cupti_listener *listener, bool is_last)
{
    settle_listeners(listener, is_last ? LAST : SO_FAR);
}

static void settle_for_recorder(enum timemory_occasion occasion)
{
    if (occasion != TIMEMORY_ABRUPT_END)
        settle_listeners(NULL, occasion == TIMEMORY_END ? LAST : SO_FAR);
}

static void settle_at_exit(void)
{
    STORE(has_exited, true);
    settle_listeners(NULL, EXITING);
}

/* The program's call would fail, or take our buffers' callbacks. Ours come here too, if the
 * function was looked up after another component had subscribed. */
static bool see_other_client(const uintptr_t *arguments, const void *caller)
{
    (void) arguments;
    int saved_errno = errno;
    Dl_info calling, own;
    if (!dladdr(caller, &calling) || !dladdr(&subscriber, &own) ||
        calling.dli_fbase != own.dli_fbase)
        settle_listeners(NULL, LEAVING);
    errno = saved_errno;
    return false;
}

/* Handlers run in reverse order, so ours is added once there is a context: after those of CUDA and
 * CUPTI. One that is added while the process exits runs next. */
static void precede_shutdown(void)
{
    if (LOAD(is_alive) || __atomic_exchange_n(&is_alive, true, __ATOMIC_ACQ_REL))
        return;
    atexit(settle_at_exit);
    tim_no_device_forget();
}

/* CUDA's own shutdown makes calls too, when CUPTI's destructors may have run. */
static bool shows_life(const CUpti_CallbackData *call)
{
    return call->context &&
           (!LOAD(has_exited) || strstr(call->functionName, "Launch") ||
            strstr(call->functionName, "Memcpy") || strstr(call->functionName, "Memset"));
}

#if TELLS_OF_FATAL_ERRORS
static void note_fatal_error(const CUpti_StateData *data)
{
    const char *cause = tim_cupti_explain("CUPTI", data->notification.result);
    STORE(obstacle, cause ? cause : "CUPTI has shut down");
    tim_no_device_forget();
    tim_recorder()->warn("the cupti components have stopped, and lack the latest GPU work: %s",
                         LOAD(obstacle));
}
#endif

static uint64_t *wanted_word(struct tim_cupti_listener *listener, CUpti_CallbackDomain domain,
                             CUpti_CallbackId id)
{
    return &listener->wanted[domain - CUPTI_CB_DOMAIN_DRIVER_API][id / 64];
}

static void CUPTIAPI dispatch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void *data)
{
    (void) unused;
    if (LOAD(obstacle))
        return;
    int saved_errno = errno;
    bool is_new_context =
        domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
    if (is_forked()) {
        if (is_new_context)
            tim_recorder()->warn(
                "the cupti components do not measure a child that was forked after "
                "CUPTI had started; 'timemory run --gpu' starts it only with CUDA");
#if TELLS_OF_FATAL_ERRORS
    } else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR) {
        note_fatal_error(data);
#endif
    } else if (domain <= CUPTI_CB_DOMAIN_RESOURCE && id < TIM_CUPTI_CALLBACK_IDS &&
               !is_in_listener) {
        if (is_new_context || (domain != CUPTI_CB_DOMAIN_RESOURCE && shows_life(data)))
            precede_shutdown();
        is_in_listener = true;
        for (struct tim_cupti_listener *one = LOAD(listeners); one; one = one->next)
            if (*wanted_word(one, domain, id) >> id % 64 & 1)
                one->call(domain, id, data);
        is_in_listener = false;
    }
    errno = saved_errno;
}

static const char *subscribe(void)
{
    static struct timemory_settler settler = { .settle = settle_for_recorder };

    const char *reason = tim_bind(&driver_binding);
    if (reason || (reason = tim_bind(&binding)) ||
        (reason = tim_cupti_explain("cuptiSubscribe",
                                    cupti.cuptiSubscribe(&subscriber, dispatch, NULL))))
        return reason;
    tim_recorder()->add_settler(&settler);
    tim_recorder()->observe("cuptiSubscribe", see_other_client);
    tim_recorder()->observe("cuptiSubscribe_v2", see_other_client);
    tim_recorder()->observe("cuptiActivityRegisterCallbacks", see_other_client);
#if TELLS_OF_FATAL_ERRORS
    /* An earlier CUPTI refuses this one. */
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    return tim_cupti_explain("cuptiEnableCallback",
                             cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                                       CUPTI_CBID_RESOURCE_CONTEXT_CREATED));
}

/* The library may know more functions than the headers did, so it is asked. NULL for no callback.
 */
static const char *name_of(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        return id < CUPTI_CBID_RESOURCE_SIZE ? "" : NULL;
    return cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : NULL;
}

static const char *join(struct tim_cupti_listener *listener)
{
    for (CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_DRIVER_API;
         domain <= CUPTI_CB_DOMAIN_RESOURCE; domain++) {
        for (CUpti_CallbackId id = 1; id < TIM_CUPTI_CALLBACK_IDS; id++) {
            const char *name = name_of(domain, id);
            if (!name || !listener->wants(domain, id, name))
                continue;
            CUptiResult result = cupti.cuptiEnableCallback(1, subscriber, domain, id);
            /* That is for a function which has a name, but no callback any more. */
            if (result != CUPTI_SUCCESS && result != CUPTI_ERROR_INVALID_PARAMETER)
                return tim_cupti_explain("cuptiEnableCallback", result);
            *wanted_word(listener, domain, id) |= UINT64_C(1) << id % 64;
        }
    }
    listener->next = listeners;
    STORE(listeners, listener);
    return NULL;
}

const char *tim_cupti_listen(struct tim_cupti_listener *listener)
{
    if (is_forked())
        return tim_cupti_unavailable();
    pthread_mutex_lock(&joining);
    if (!epoch) {
        STORE(epoch, tim_recorder()->fork_epoch());
        STORE(obstacle, subscribe());
    }
    const char *reason = LOAD(obstacle) ? LOAD(obstacle) : join(listener);
    pthread_mutex_unlock(&joining);
    return reason;
}

const char *tim_cupti_unavailable(void)
{
    if (LOAD(obstacle))
        return LOAD(obstacle);
    if (is_forked())
        return "CUPTI was started before this process was forked";
    const char *reason = tim_look_for(&driver_binding);
    if (reason || tim_injection_is_ahead())
        return reason;
    reason = tim_look_for(&binding);
    return !reason && getenv(TIMEMORY_ORDER_PROBING) ? tim_no_device_probe() : reason;
}
