/* Standing in front of the program's own way of dealing with a signal. */
#ifndef TIM_SAMPLE_SIGNALS_TAKEOVER_H
#define TIM_SAMPLE_SIGNALS_TAKEOVER_H

#include <signal.h>
#include <timemory/signals.h>

#include "os/compiler.h"

#define TIM_LAST_SIGNAL 64

typedef void tim_signal_handler(int number, siginfo_t *info, void *context);

/* A signal, as a handler is given it. */
struct tim_signal {
    int number;
    siginfo_t *info;
    void *context;
};

/* All zero is not begun. */
struct tim_takeover {
    struct sigaction earlier;
    tim_signal_handler *buried_under; /* a later handler, which may pass signals on to ours */
};

/* These two under tim_lock. An earlier handler keeps its mask and its flags, and `flags` are added.
 * Ending leaves a handler alone that the program has installed since. */
void tim_takeover_begin(struct tim_takeover *takeover, int number, tim_signal_handler *ours,
                        int flags);
void tim_takeover_end(struct tim_takeover *takeover, int number, tim_signal_handler *ours,
                      bool drops_pending);

/* The rest is for handlers. */
bool tim_takeover_has_handler(const struct tim_takeover *takeover);
void tim_takeover_call(struct tim_takeover *takeover, const struct tim_signal *signal);

/* What the kernel would call now. */
tim_signal_handler *tim_signal_current_handler(int number);
bool tim_signal_is_default(int number);
/* Whether an instruction caused it, and will again if the handler returns. */
bool tim_signal_is_fault(const struct tim_signal *signal);
/* Its default action follows when the handler returns, in the context that it first arrived in. */
void tim_signal_raise_again(const struct tim_signal *signal);

#endif
