#include "sample/signals_takeover.h"

#include <ucontext.h>

#include "os/syscall.h"

tim_signal_handler *tim_signal_current_handler(int number)
{
    struct sigaction now = { 0 };
    sigaction(number, NULL, &now);
    return now.sa_sigaction;
}

bool tim_signal_is_default(int number)
{
    return !tim_signal_current_handler(number);
}

static bool is_function(tim_signal_handler *handler)
{
    return handler && (uintptr_t) handler != (uintptr_t) SIG_IGN;
}

bool tim_takeover_has_handler(const struct tim_takeover *takeover)
{
    return is_function(TIM_LOAD(takeover->earlier.sa_sigaction));
}

void tim_takeover_begin(struct tim_takeover *takeover, int number, tim_signal_handler *ours,
                        int flags)
{
    struct sigaction action = { 0 };
    sigaction(number, NULL, &action);
    /* In front of a handler that calls ours, the two would call each other for ever. */
    if (is_function(action.sa_sigaction) && action.sa_sigaction == takeover->buried_under)
        return;
    if (action.sa_sigaction != ours)
        takeover->earlier = action;
    takeover->buried_under = NULL;
    if (!is_function(action.sa_sigaction))
        action = (struct sigaction){ .sa_flags = SA_RESTART };
    action.sa_sigaction = ours;
    action.sa_flags = (action.sa_flags & (int) ~SA_RESETHAND) | SA_SIGINFO | flags;
    sigaction(number, &action, NULL);
}

void tim_takeover_end(struct tim_takeover *takeover, int number, tim_signal_handler *ours,
                      bool drops_pending)
{
    tim_signal_handler *current = tim_signal_current_handler(number);
    takeover->buried_under = current == ours ? NULL : current;
    if (current != ours)
        return;
    if (drops_pending)
        sigaction(number, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
    sigaction(number, &takeover->earlier, NULL);
}

void tim_takeover_call(struct tim_takeover *takeover, const struct tim_signal *signal)
{
    struct sigaction *earlier = &takeover->earlier;
    struct sigaction action = { .sa_flags = earlier->sa_flags };
    action.sa_sigaction = action.sa_flags & SA_RESETHAND ? TIM_EXCHANGE(earlier->sa_sigaction, NULL)
                                                         : TIM_LOAD(earlier->sa_sigaction);
    if (!is_function(action.sa_sigaction))
        return;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal->number, signal->info, signal->context);
    else
        action.sa_handler(signal->number);
}

bool tim_signal_is_fault(const struct tim_signal *signal)
{
    int number = signal->number;
    return (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE) &&
           signal->info->si_code > 0;
}

void tim_signal_raise_again(const struct tim_signal *signal)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigaction(signal->number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    /* A thread may send itself any description, so a core dump has the first one's. */
    long thread = syscall(SYS_gettid);
    if (TIM_SYSCALL(rt_tgsigqueueinfo, getpid(), thread, signal->number, signal->info) < 0)
        TIM_SYSCALL(tgkill, getpid(), thread, signal->number);

    /* No other signal gets in first. The kernel's mask is shorter than libc's sigset_t. */
    sigset_t *restored = &((ucontext_t *) signal->context)->uc_sigmask;
    for (int other = 1; other <= TIM_LAST_SIGNAL; other++)
        if (sigismember(&all, other) == 1)
            sigaddset(restored, other);
    sigdelset(restored, signal->number);
}
