/* For the files that define functions of the driver and the runtime. */
#ifndef SIM_CALLS_H
#define SIM_CALLS_H

#include <cupti.h>

#include "gpu.h"

void sim_enter(struct sim_call *call);
int sim_return(struct sim_call *call, int result);
uint32_t sim_correlation(void);
void sim_tell_context(CUcontext context, bool is_created);
void sim_tell_work(const struct sim_work *work, bool is_finished);
void sim_lock(void); /* recursive */
void sim_unlock(void);
void *sim_allocate(size_t size); /* zeroed, and never freed: stale handles must be recognized */

/* Under the lock. */
CUstream sim_new_stream(CUcontext context, bool is_blocking);
CUstream sim_stream(CUstream handle); /* NULL for a default stream without a context */
void sim_wait_until(uint64_t time);
void sim_wait_for_context(CUcontext context);
void sim_wait_for_stream(CUstream handle);
/* For calls that a capture in progress may forbid; see cuThreadExchangeStreamCaptureMode. */
void sim_check_unsafe(const char *name);
/* When work that is added to the stream now can start. */
uint64_t sim_ready_time(CUstream stream);
void sim_capture(CUgraph graph, const struct sim_work *work);
void sim_queue(CUstream stream, const struct sim_work *work);

/* Shows the call to observers, around `result`. The rest are its arguments. */
#define SIM_CALL(domain_, id_, name_, type, kernel_, result, ...)                         \
    ({                                                                                    \
        type parameters_ = { __VA_ARGS__ };                                               \
        struct sim_call call_ = { domain_, id_, name_, &parameters_, .kernel = kernel_ }; \
        sim_enter(&call_);                                                                \
        sim_return(&call_, result);                                                       \
    })

#define SIM_LOCKED(result)              \
    ({                                  \
        CUresult result_ = sim_state(); \
        if (result_ == CUDA_SUCCESS) {  \
            sim_lock();                 \
            result_ = (result);         \
            sim_unlock();               \
        }                               \
        result_;                        \
    })

#define DRIVER_AS(name, type, kernel, result, ...)                                               \
    (CUresult) SIM_CALL(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, type, \
                        kernel, result, __VA_ARGS__)
/* `result` is evaluated under the lock, and only if the driver is initialized. */
#define DRIVER(name, result, ...) \
    DRIVER_AS(name, name##_params, NULL, SIM_LOCKED(result), __VA_ARGS__)
#define DRIVER_VOID(name, result) DRIVER_AS(name, int, NULL, SIM_LOCKED(result), 0)
#define DRIVER_UNLOCKED(name, result, ...) DRIVER_AS(name, name##_params, NULL, result, __VA_ARGS__)

#define GIVE(pointer, value) (*(pointer) = (value), CUDA_SUCCESS)
#define IN_CONTEXT(result) (sim_current_context() ? (result) : CUDA_ERROR_INVALID_CONTEXT)

#endif
