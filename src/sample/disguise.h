/* Sharing the sampling signal with the program, which sees its own action and its own masks.
 *
 * Our handler stays installed and the signal stays unblocked, whatever the program asks for. If one
 * of the program's own arrives where it is meant to be blocked, the thread stands aside: it blocks
 * the signal in earnest, stops its timers and sends the signal again. */
#ifndef TIM_SAMPLE_DISGUISE_H
#define TIM_SAMPLE_DISGUISE_H

#include "sample/sampled_thread.h"

typedef void tim_signal_handler(int number, siginfo_t *info, void *context);

void tim_disguise_install(tim_signal_handler *handler);
void tim_disguise_add_hooks(void);
/* From our handler, for a signal that is not ours. The program's handler may never return. */
void tim_disguise_pass_on(siginfo_t *info, void *context);

/* If the calling thread blocks the signal, it from now on only seems to. */
void tim_disguise_take_mask(struct tim_sampled_thread *own);
/* The reverse, for a thread that ends or that hands its mask on. Returns whether it is blocked. */
bool tim_disguise_return_mask(struct tim_sampled_thread *own);
/* Blocks or unblocks the signal in earnest. Returns whether it was blocked. */
bool tim_disguise_really_block(bool blocked);

#endif
