/* CUPTI's callback API. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cupti_shared.h"

enum {
    IDS = 1024
};

static const char *const names[][IDS] = {
#include "cupti_names.def"
};

static struct CUpti_Subscriber_st {
    _Atomic CUpti_CallbackFunc function;
    void *argument;
    _Atomic bool is_enabled[CUPTI_CB_DOMAIN_SIZE][IDS];
} the_subscriber;
static _Atomic bool is_subscribed, has_failed;

void sim_cupti_check(const char *function)
{
    static _Atomic pid_t user;

    pid_t before = atomic_exchange(&user, getpid());
    if (before && before != getpid())
        sim_forbid("%s is called in a forked child", function);
    if (sim_state() == CUDA_ERROR_DEINITIALIZED)
        sim_forbid("%s is called after CUDA has shut down", function);
    if (has_failed)
        sim_forbid("%s would start CUPTI again after a fatal error", function);
}

uint32_t sim_cupti_id(uint32_t correlation)
{
    const char *step = getenv("SIM_CUPTI_STEP");
    return correlation * (step ? (uint32_t) strtoul(step, NULL, 10) : 1);
}

void sim_cupti_tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc function = the_subscriber.function;
    if (function && the_subscriber.is_enabled[domain][id])
        function(the_subscriber.argument, domain, id, data);
}

static void see_call(struct sim_call *call)
{
    CUpti_CallbackData data = {
        .callbackSite = call->has_returned ? CUPTI_API_EXIT : CUPTI_API_ENTER,
        .functionName = call->name,
        .functionParams = call->parameters,
        .functionReturnValue = call->has_returned ? &call->result : NULL,
        .symbolName = call->kernel,
        .context = call->context,
        .contextUid = call->context ? call->context->id : 0,
        .correlationData = &call->note,
        .correlationId = sim_cupti_id(call->correlation),
    };
    sim_cupti_tell(call->domain, call->id, &data);
}

static void see_context(CUcontext context)
{
    sim_cupti_tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                   &(CUpti_ResourceData){ .context = context });
}

static void see_ending(CUcontext context)
{
    sim_cupti_tell(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                   &(CUpti_ResourceData){ .context = context });
    if (getenv("SIM_CUPTI_FATAL") && !atomic_exchange(&has_failed, true))
        sim_cupti_tell(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                       &(CUpti_StateData){ .notification = { CUPTI_ERROR_OUT_OF_MEMORY, "" } });
}

__attribute__((constructor)) static void observe_calls(void)
{
    static struct sim_observer observer = { see_call, see_context, .context_ending = see_ending };

    sim_observe(&observer);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    sim_cupti_check(__func__);
    sim_log(__func__);
    if (getenv("SIM_CUPTI_BUSY") || atomic_exchange(&is_subscribed, true))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    the_subscriber.argument = userdata;
    the_subscriber.function = callback;
    *subscriber = &the_subscriber;
    return CUPTI_SUCCESS;
}

static void check_subscriber(const char *function, CUpti_SubscriberHandle subscriber)
{
    sim_cupti_check(function);
    if (subscriber != &the_subscriber || !is_subscribed)
        sim_forbid("%s has no subscriber", function);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    check_subscriber(__func__, subscriber);
    subscriber->function = NULL;
    for (int i = 0; i < CUPTI_CB_DOMAIN_SIZE * IDS; i++)
        subscriber->is_enabled[i / IDS][i % IDS] = false;
    is_subscribed = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    check_subscriber(__func__, subscriber);
    if (!domain || domain >= CUPTI_CB_DOMAIN_SIZE || !cbid || cbid >= IDS)
        return CUPTI_ERROR_INVALID_PARAMETER;
    subscriber->is_enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain > CUPTI_CB_DOMAIN_RUNTIME_API || cbid >= IDS || !names[domain][cbid])
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = names[domain][cbid];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result ? "CUPTI_ERROR_SIMULATED" : "CUPTI_SUCCESS";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}
