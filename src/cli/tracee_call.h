/* Calls functions on a held thread of another process, which notices nothing of it. */
#ifndef TIM_CLI_TRACEE_CALL_H
#define TIM_CLI_TRACEE_CALL_H

#include "cli/tracee.h"

#define TIM_LARGEST_XSTATE 16384
/* How much of the thread's stack is written from outside, where it cannot grow. */
#define TIM_LOAN_FRAME_SIZE (TIM_LARGEST_XSTATE + 2048)

struct tim_loan {
    const struct tim_tracee *tracee;
    pid_t thread;
    struct user_regs_struct registers;

    uint64_t signals;
    uintptr_t frame;
    bool has_run;
    bool is_stopped;
    size_t xstate_size;
    uint8_t xstate[TIM_LARGEST_XSTATE];
};

/* The caller has filled in the first three. Only after true is there a loan to end. */
bool tim_loan_begin(struct tim_loan *loan);
/* False if it did not return. `mapped` gets the result of its last mmap system call. */
bool tim_loan_call(struct tim_loan *loan, uintptr_t function, const uintptr_t arguments[6],
                   long *mapped);
/* The thread is as it was, and still held. */
void tim_loan_end(struct tim_loan *loan);

#endif
