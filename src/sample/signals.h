/* Signal detection. The files signals_*.c are its parts. */
#ifndef TIM_SAMPLE_SIGNALS_H
#define TIM_SAMPLE_SIGNALS_H

#include "sample/crash.h"
#include "sample/signals_takeover.h"

/* signals.c. These return 0 or a negative errno value, and may enter the dynamic loader. */
int tim_signals_enable(uint64_t signals);
void tim_signals_disable(void);
/* Beside the set that is enabled; each call needs its own tim_signals_release. */
int tim_signals_watch(uint64_t signals);
void tim_signals_release(uint64_t signals);
/* Warns, and returns -EINVAL, if one cannot be caught or would not end the process. */
int tim_signals_check(uint64_t signals);
/* For another of our handlers that has no use for a signal: does what would have happened. */
void tim_signals_pass_on(struct tim_takeover *takeover, const struct tim_signal *signal);
/* Whether the program itself has a handler behind that one. */
bool tim_signals_program_handles(const struct tim_takeover *takeover, int number);

/* signals_crash.c */
timemory_exit_action tim_crash_set_action(timemory_exit_action action);
/* Sets memory aside. False without any. */
bool tim_crash_prepare(void);
/* Prints, finalizes, and returns within the time limit; the caller must then end the process. In a
 * thread that was not the first, it returns false or never. */
bool tim_crash_report(const struct tim_signal *signal);

/* signals_print.c */
void tim_crash_print_cause(const struct tim_signal *signal);
void tim_crash_print_frames(const struct tim_signal *signal);
/* Whether abort() sent it, and so will end the process whatever a handler does. */
bool tim_signal_is_from_abort(const struct tim_signal *signal);

/* signals_stacks.c: a handler needs a stack of its own once the thread's has overflowed. */
void tim_signal_stack_provide(void);
/* Adds a hook, for tim_hooks_apply. */
void tim_signal_stacks_follow_threads(void);
void tim_signal_stacks_set_wanted(bool wanted);
/* With a guard page below it. NULL without memory. */
char *tim_signal_stack_allocate(size_t size);

#endif
