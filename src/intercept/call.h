/* A call whose end we catch without knowing the function's signature.
 *
 * A hook's `before` and `after` run with the thread claimed and with errno saved, also while
 * collection is paused. The thread is not claimed in between, so the function may call back into
 * markers and other hooks. Calls are passed on unseen while the thread is busy or suppressed, in a
 * vfork child, and after finalization; then `after` may be left out too. It may also come much
 * later than the call's end, with a NULL result, or in a forked child. */
#ifndef TIM_INTERCEPT_CALL_H
#define TIM_INTERCEPT_CALL_H

#include "intercept/hook.h"

#define TIM_NO_RECORD UINT64_MAX

struct tim_call {
    /* Unwinders read these two, through the register whose own value is in `saved_register`. */
    void *return_address;
    uintptr_t saved_register;

    struct tim_link *link;
    uintptr_t
        stack; /* where the return address was; 0 once it has returned behind its owner's back */
    struct tim_thread *owner;
    struct tim_call *outer;       /* the call that was innermost before, or the next in a list */
    struct tim_call *tail_caller; /* a call that jumped here, and so ends with this one */
    uint64_t record_key;          /* of a region's frame; TIM_NO_RECORD for other calls */
    uint64_t ended_at;
    uint16_t tail_calls;
    bool was_left;   /* its measurement was ended, though it has not returned */
    bool may_return; /* it was left in a way that we did not see */

    uint64_t words[8]; /* from `before` to `after` */
};

#endif
