/* The process's one subscription to CUPTI, which all components share. Each file binds the
 * functions that it calls, as in cuda/driver.h, with TIM_CUPTI.
 *
 * A kernel's label is its symbol as CUPTI gives it: reports demangle labels. */
#ifndef TIM_CUDA_CUPTI_SESSION_H
#define TIM_CUDA_CUPTI_SESSION_H

#include <cupti.h>

#include "common/adapter.h"
#include "common/binding.h"

/* clang-format off */
#define TIM_CUPTI \
    .system = "CUPTI", .files = TIM_CUPTI_FILES, \
    .remedy = "add the folder of the CUDA toolkit's libcupti.so to LD_LIBRARY_PATH"
/* clang-format on */

#define TIM_CUPTI_CALLBACK_IDS 2048

struct tim_cupti_listener {
    /* Asked once for each callback of the domains DRIVER_API, RUNTIME_API and RESOURCE. In the
     * first two `name` is the function's, perhaps with a suffix such as _v2 or _ptsz; else "". */
    bool (*wants)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name);
    /* On the program's threads, several at once. Never in a forked child, nor for the calls that
     * a listener makes itself. A call of the runtime makes calls of the driver. errno is kept. */
    void (*call)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
    /* May be NULL. Hands over its results; one call at a time, and only while CUDA and CUPTI are
     * alive. With `is_last` the process is exiting or timemory is finalizing. If a later exit
     * handler uses the GPU, there is another such call. */
    void (*settle)(bool is_last);
    /* May be NULL. After a last `settle`, when the program takes CUPTI for a profiler of its own.
     */
    void (*leave)(void);

    struct tim_cupti_listener *next;
    uint64_t wanted[3][TIM_CUPTI_CALLBACK_IDS / 64];
};

/* These return NULL, or a reason that lasts. */

/* For listings: it loads and starts nothing. */
const char *tim_cupti_unavailable(void);
/* Subscribes if need be. For good, and once for each listener. Not from inside a callback. */
const char *tim_cupti_listen(struct tim_cupti_listener *listener);
/* The cause of a failure, with its remedy. */
const char *tim_cupti_explain(const char *function, CUptiResult result);

/* Whether CUPTI may be called: not in a forked child, nor after it has failed for good. */
bool tim_cupti_is_usable(void);
/* Calls the listener's `settle`, if that is safe. Not from a `settle`. */
void tim_cupti_settle_one(const struct tim_cupti_listener *listener, bool is_last);

#endif
