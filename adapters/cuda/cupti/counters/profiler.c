#include "cuda/cupti/counters/profiler.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/basics.h"
#include "cuda/cupti/activity.h"
#include "cuda/cupti/counters/device.h"
#include "cuda/cupti/counters/launch.h"
#include "cuda/cupti/no_device.h"
#include "cuda/driver.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define LONGEST_WAIT_S 2
#define TRACING \
    "cupti_activity is measuring, and its times would be wrong; use them in separate runs"

static struct {
    TIM_POINTER_TO(cuCtxGetDevice);
    TIM_POINTER_TO(cuCtxPushCurrent);
    TIM_POINTER_TO(cuCtxPopCurrent);
    TIM_POINTER_TO(cuCtxSynchronize);
    TIM_POINTER_TO(cuStreamIsCapturing);
} driver;
static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuCtxGetDevice), TIM_NEEDED(driver, cuCtxPushCurrent),
                TIM_NEEDED(driver, cuCtxPopCurrent), TIM_NEEDED(driver, cuCtxSynchronize),
                TIM_NEEDED(driver, cuStreamIsCapturing)),
};

static const struct tim_profiler *profiler;
static struct tim_profiler_user *users;
static CUdevice chosen_device;
static const char *obstacle;
static int captures;

/* Held from a launch's entry to its return, or another thread's kernel would be counted with it.
 * Other devices' launches pass: a kernel here may be waiting for one of them. */
static pthread_mutex_t turn = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int cancel_state;
static CUcontext open_context;
static __thread bool is_launching;

struct tim_profiler_user *tim_profiler_users(void)
{
    return LOAD(users);
}

void tim_profiler_warn(const char *what, const char *cause)
{
    char names[256] = "";
    for (const struct tim_profiler_user *user = LOAD(users); user; user = user->next) {
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", length ? " with " : "",
                 user->component->name);
    }
    tim_recorder()->warn("%s %s: %s", names, what, cause);
}

/* Without patience it gives up on a thread that waits for a kernel which may never end. */
static bool take_turn(bool is_patient)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_WAIT_S;
    if (is_patient ? pthread_mutex_lock(&turn) : pthread_mutex_timedlock(&turn, &deadline))
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    return true;
}

static void end_turn(void)
{
    int earlier = cancel_state;
    pthread_mutex_unlock(&turn);
    pthread_setcancelstate(earlier, NULL);
}

static bool push_context(void)
{
    return driver.cuCtxPushCurrent(open_context) == CUDA_SUCCESS;
}

static void pop_context(void)
{
    driver.cuCtxPopCurrent(&(CUcontext){ NULL });
}

const char *tim_profiler_synchronize(void)
{
    bool is_pushed = push_context();
    bool is_done = is_pushed && driver.cuCtxSynchronize() == CUDA_SUCCESS;
    if (is_pushed)
        pop_context();
    return is_done ? NULL : "a kernel has failed";
}

static void give_up(const char *problem)
{
    if (problem && !LOAD(obstacle)) {
        STORE(obstacle, problem);
        tim_profiler_warn("cannot measure", problem);
    }
}

static void close_profiler(bool is_context_ending)
{
    if (!open_context)
        return;
    bool is_pushed = !is_context_ending && push_context();
    give_up(profiler->close());
    if (is_pushed)
        pop_context();
    STORE(open_context, NULL);
}

static bool check(const char *problem)
{
    give_up(problem);
    if (problem)
        close_profiler(false);
    return !problem;
}

static void flush(bool waits)
{
    if (open_context && profiler->flush)
        check(profiler->flush(waits));
}

static bool is_in_a_region(void)
{
    for (const struct tim_profiler_user *user = LOAD(users); user; user = user->next)
        if (LOAD(user->regions))
            return true;
    return false;
}

/* Returns whether any wants the launch. */
static bool ask_users(bool is_allowed)
{
    bool is_wanted = false;
    for (struct tim_profiler_user *user = LOAD(users); user; user = user->next) {
        user->measures = is_allowed && LOAD(user->regions) &&
                         tim_recorder()->capture_origin(&user->origin, user->component);
        is_wanted |= user->measures;
    }
    return is_wanted;
}

static void leave_out(const char *cause)
{
    if (is_in_a_region())
        tim_profiler_warn("leaves out some kernels", cause);
}

/* Returns whether the profiler's `after` is due. */
static bool begin_launch(const struct tim_launch *launch)
{
    /* Waiting for the device would break the capture. */
    if (LOAD(captures)) {
        leave_out("they were launched while a graph was being captured");
        return false;
    }
    bool is_collective =
        launch->kernel && strstr(launch->kernel, "nccl") && profiler->awaits_each_kernel;
    if (is_collective)
        leave_out("those of NCCL wait for each other, and cannot run one at a time");
    if (LOAD(obstacle) || !check(is_in_a_region() && tim_activity_is_wanted() ? TRACING : NULL))
        return false;
    if (ask_users(!is_collective) && launch->context != open_context) {
        flush(true);
        close_profiler(false);
        if (LOAD(obstacle) || !check(tim_device_obstacle(launch->device, profiler->kind)))
            return false;
        STORE(open_context, launch->context);
        if (!check(profiler->open(launch)))
            return false;
    }
    return launch->context == open_context && check(profiler->before(launch));
}

static bool is_captured(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    CUstream stream = tim_stream_of_launch(id, call);
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return driver.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static bool is_on_chosen_device(void)
{
    CUdevice device;
    return driver.cuCtxGetDevice(&device) == CUDA_SUCCESS && device == chosen_device;
}

static void see_launch(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct tim_launch launch = { call->context, chosen_device,
                                 .kernel = tim_kernel_of_launch(id, call) };
    if (call->callbackSite == CUPTI_API_EXIT) {
        if (!is_launching)
            return;
        is_launching = false;
        launch.is_done = *(const CUresult *) call->functionReturnValue == CUDA_SUCCESS;
        check(profiler->after(&launch));
        end_turn();
    } else if (LOAD(obstacle) || !call->context || is_launching || is_captured(id, call)) {
        return;
    } else if (!is_on_chosen_device()) {
        leave_out("they ran on another device than TIMEMORY_CUPTI_DEVICE");
    } else if (take_turn(true) && !(is_launching = begin_launch(&launch))) {
        end_turn();
    }
}

static void come_to_rest(void)
{
    if (!LOAD(open_context) || !take_turn(true))
        return;
    if (!LOAD(captures))
        flush(true);
    end_turn();
}

static void see_capture(bool begins, const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER) {
        bool has_turn = begins && is_on_chosen_device() && take_turn(true);
        if (has_turn && !LOAD(captures))
            flush(true);
        __atomic_add_fetch(&captures, begins, __ATOMIC_ACQ_REL);
        if (has_turn)
            end_turn();
        return;
    }
    CUresult result = *(const CUresult *) call->functionReturnValue;
    bool is_over = begins ? result != CUDA_SUCCESS
                          : result == CUDA_SUCCESS ||
                                result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                                result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    /* It may have begun before we listened. */
    for (int count = LOAD(captures);
         is_over && count > 0 &&
         !__atomic_compare_exchange_n(&captures, &count, count - 1, false, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE);)
        continue;
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name)
{
    static const char *const others[] = {
        "cuStreamBeginCapture", "cuStreamEndCapture",      "cuModuleUnload",  "cuLibraryUnload",
        "cuCtxDestroy",         "cuDevicePrimaryCtxReset", "cudaDeviceReset",
    };
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        return id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING;
    for (size_t i = 0; i < TIM_COUNT_OF(others); i++)
        if (tim_starts_with(name, others[i]))
            return true;
    return domain == CUPTI_CB_DOMAIN_DRIVER_API && tim_is_launch(id);
}

static void see_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    const CUpti_CallbackData *call = data;
    timemory_gotcha_suppress(true);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        CUcontext ending = ((const CUpti_ResourceData *) data)->context;
        if (ending == LOAD(open_context) && take_turn(true)) {
            if (ending == open_context)
                close_profiler(true);
            end_turn();
        }
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && tim_is_launch(id)) {
        see_launch(id, call);
    } else if (strstr(call->functionName, "Capture")) {
        see_capture(strstr(call->functionName, "Begin") != NULL, call);
    } else if (call->callbackSite == CUPTI_API_ENTER && profiler->flush && is_on_chosen_device()) {
        come_to_rest(); /* samples name code that is about to go */
    }
    timemory_gotcha_suppress(false);
}

static void settle(bool is_last)
{
    if (!LOAD(open_context) || LOAD(captures) || !take_turn(false))
        return;
    if (is_last)
        close_profiler(false);
    else
        flush(false);
    end_turn();
}

static const char *claim(const struct tim_profiler *wanted)
{
    static struct tim_cupti_listener listener = { wants, see_call, .settle = settle };

    if (profiler)
        return profiler == wanted ? LOAD(obstacle)
                                  : "cupti_pcsampling cannot share the GPU's counters with "
                                    "cupti_counters or gpu_roofline; use them in separate runs";
    chosen_device = tim_device_chosen();
    profiler = wanted;
    const char *problem = tim_bind(&binding);
    problem = problem ? problem : tim_cupti_listen(&listener);
    if (problem)
        STORE(obstacle, problem);
    return problem;
}

const char *tim_profiler_join(const struct tim_profiler *wanted,
                              const struct timemory_component *component)
{
    static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;

    struct tim_profiler_user *user = component->data;
    pthread_mutex_lock(&joining);
    const char *problem = claim(wanted);
    if (!problem) {
        user->component = component;
        user->next = users;
        STORE(users, user);
        tim_no_device_watch(component);
    }
    pthread_mutex_unlock(&joining);
    return problem;
}

void tim_profiler_enter_region(struct timemory_instance *self)
{
    struct tim_profiler_user *user = self->component->data;
    bool *is_counted = self->state;
    __atomic_add_fetch(&user->regions, !*is_counted, __ATOMIC_ACQ_REL);
    *is_counted = true;
}

void tim_profiler_leave_region(struct timemory_instance *self)
{
    struct tim_profiler_user *user = self->component->data;
    bool *is_counted = self->state;
    __atomic_sub_fetch(&user->regions, *is_counted, __ATOMIC_ACQ_REL);
    *is_counted = false;
    if ((self->component->flags & TIMEMORY_CHARGED_LATE) != TIMEMORY_CHARGED_LATE)
        self->error = -ENOMSG;
}
