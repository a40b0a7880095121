#include "sample/disguise.h"

#include <pthread.h>
#include <ucontext.h>

#include "intercept/hook.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/syscall.h"
#include "sample/stack_path.h"

#define BIT_OF(number) (UINT64_C(1) << ((number) -1))
#define OUR_BIT BIT_OF(TIM_SAMPLE_SIGNAL)
/* The kernel or libc takes these out of a mask. */
#define NEVER_BLOCKED (BIT_OF(SIGKILL) | BIT_OF(SIGSTOP) | BIT_OF(32) | BIT_OF(33))

static tim_signal_handler *our_handler;
static struct sigaction programs_action; /* under tim_lock */

static uint64_t bits_of(const sigset_t *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

static uint64_t change_real_mask(int how, uint64_t bits)
{
    uint64_t old = 0;
    TIM_SYSCALL(rt_sigprocmask, how, &bits, &old, sizeof bits);
    return old;
}

bool tim_disguise_really_block(bool blocked)
{
    return change_real_mask(blocked ? SIG_BLOCK : SIG_UNBLOCK, OUR_BIT) & OUR_BIT;
}

/* siglongjmp and the return from a handler restore a mask behind our back. That shows in the
 * signals that were blocked together with ours. */
static bool seems_blocked(const struct tim_sampled_thread *own, uint64_t real_mask)
{
    return own->blocked_with && !(own->blocked_with & ~(real_mask | OUR_BIT | NEVER_BLOCKED));
}

static bool is_pending(void)
{
    uint64_t pending = 0;
    TIM_SYSCALL(rt_sigpending, &pending, sizeof pending);
    return pending & OUR_BIT;
}

void tim_disguise_take_mask(struct tim_sampled_thread *own)
{
    uint64_t mask = change_real_mask(SIG_BLOCK, 0);
    if (!(mask & OUR_BIT) || own->stands_aside)
        return;
    own->blocked_with = mask;
    tim_disguise_really_block(false);
}

bool tim_disguise_return_mask(struct tim_sampled_thread *own)
{
    return own->blocked_with && seems_blocked(own, change_real_mask(SIG_BLOCK, 0)) &&
           !tim_disguise_really_block(true);
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The caller holds tim_lock. Only the program's signals can interrupt a call, so whether calls
 * restart is its choice. */
static void install_ours(struct sigaction *old)
{
    struct sigaction ours = { .sa_sigaction = our_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    if (!has_handler(&programs_action) || programs_action.sa_flags & SA_RESTART)
        ours.sa_flags |= SA_RESTART;
    /* With libc's own signals too: a cancellation must not unwind out of a sample. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    tim_hooks_suppressed++;
    sigaction(TIM_SAMPLE_SIGNAL, &ours, old);
    tim_hooks_suppressed--;
}

void tim_disguise_install(tim_signal_handler *handler)
{
    tim_lock();
    our_handler = handler;
    install_ours(&programs_action);
    install_ours(NULL);
    tim_unlock();
}

static void stand_aside(struct tim_sampled_thread *own, siginfo_t *info, ucontext_t *context)
{
    sigaddset(&context->uc_sigmask, TIM_SAMPLE_SIGNAL);
    TIM_STORE(own->stands_aside, true);
    tim_sampled_retune(own);
    /* Takes away any of ours that came meanwhile. */
    uint64_t bit = OUR_BIT;
    while (TIM_SYSCALL(rt_sigtimedwait, &bit, NULL, &(struct timespec){ 0 }, sizeof bit) > 0)
        continue;
    /* The kernel lets a thread name a sender only in what it sends to its own id. */
    if (info->si_code == SI_TKILL)
        TIM_SYSCALL(rt_tgsigqueueinfo, getpid(), own->id, TIM_SAMPLE_SIGNAL, info);
    else if (TIM_SYSCALL(rt_sigqueueinfo, own->id, TIM_SAMPLE_SIGNAL, info) < 0)
        TIM_SYSCALL(kill, getpid(), TIM_SAMPLE_SIGNAL);
}

TIM_TRAMPOLINE void tim_disguise_pass_on(siginfo_t *info, void *context)
{
    uint64_t mask = bits_of(&((ucontext_t *) context)->uc_sigmask);
    struct tim_sampled_thread *own = tim_sampled_self();
    /* If it is blocked in earnest, a call such as sigsuspend has let it through. */
    bool must_wait = own && !(mask & OUR_BIT) && seems_blocked(own, mask);
    struct sigaction action = { .sa_handler = SIG_IGN };
    tim_hooks_suppressed++;
    tim_lock();
    if (must_wait)
        stand_aside(own, info, context);
    else
        action = programs_action;
    if (has_handler(&action) && action.sa_flags & SA_RESETHAND)
        programs_action.sa_handler = SIG_DFL;
    tim_unlock();
    tim_hooks_suppressed--;
    if (!has_handler(&action))
        return;
    mask |= bits_of(&action.sa_mask) | (action.sa_flags & SA_NODEFER ? 0 : OUR_BIT);
    change_real_mask(SIG_SETMASK, mask & ~NEVER_BLOCKED);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(TIM_SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(TIM_SAMPLE_SIGNAL);
}

/* A vfork child has its own actions and mask, but our notes of them are its parent's. */
static bool concerns_us(uintptr_t number)
{
    return (int) number == TIM_SAMPLE_SIGNAL && !tim_hooks_suppressed &&
           !tim_fork_memory_is_borrowed();
}

static struct sigaction exchange_action(const struct sigaction *wanted)
{
    tim_lock();
    struct sigaction old = programs_action;
    if (wanted) {
        programs_action = *wanted;
        install_ours(NULL);
    }
    tim_unlock();
    return old;
}

static TIM_TRAMPOLINE int change_action(uintptr_t number, const struct sigaction *wanted,
                                        struct sigaction *old, uintptr_t fourth, uintptr_t fifth,
                                        struct tim_link *link)
{
    (void) fourth, (void) fifth;
    int (*original)(int, const struct sigaction *, struct sigaction *) = tim_link_original(link);
    if (!concerns_us(number))
        return original((int) number, wanted, old);
    struct sigaction previous = exchange_action(wanted);
    if (old)
        *old = previous;
    return 0;
}

static TIM_TRAMPOLINE sighandler_t change_handler(uintptr_t number, sighandler_t handler,
                                                  uintptr_t third, uintptr_t fourth,
                                                  uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    sighandler_t (*original)(int, sighandler_t) = tim_link_original(link);
    if (!concerns_us(number) || handler == SIG_ERR)
        return original((int) number, handler);
    int flags = strstr(link->symbol, "sysv") ? (int) (SA_RESETHAND | SA_NODEFER) : SA_RESTART;
    return exchange_action(&(struct sigaction){ .sa_handler = handler, .sa_flags = flags })
        .sa_handler;
}

static void come_back_if_taken(struct tim_sampled_thread *own)
{
    if (!own->stands_aside || is_pending() || tim_fork_memory_is_borrowed())
        return;
    TIM_STORE(own->stands_aside, false);
    tim_hooks_suppressed++;
    tim_disguise_take_mask(own);
    tim_sampled_retune(own);
    tim_hooks_suppressed--;
}

static uint64_t mask_after(int how, uint64_t before, uint64_t bits)
{
    return how == SIG_BLOCK ? before | bits : how == SIG_UNBLOCK ? before & ~bits : bits;
}

static TIM_TRAMPOLINE int change_mask(uintptr_t operation, const sigset_t *wanted, sigset_t *old,
                                      uintptr_t fourth, uintptr_t fifth, struct tim_link *link)
{
    (void) fourth, (void) fifth;
    int how = (int) operation;
    int (*original)(int, const sigset_t *, sigset_t *) = tim_link_original(link);
    struct tim_sampled_thread *own = tim_hooks_suppressed ? NULL : tim_sampled_self();
    bool names_ours = wanted && bits_of(wanted) & OUR_BIT;
    /* A thread that was there before us may have its timer already. */
    if (!own && names_ours && !tim_hooks_suppressed && TIM_LOAD(tim_sample_period_ns)) {
        tim_hooks_suppressed++;
        own = tim_sampled_adopt(NULL);
        tim_hooks_suppressed--;
    }
    if (!own || (!names_ours && !own->blocked_with && !own->stands_aside) ||
        tim_fork_memory_is_borrowed())
        return original(how, wanted, old);

    /* Blocked in earnest, as inside a handler: whatever did that will undo it. */
    uint64_t before = change_real_mask(SIG_BLOCK, 0);
    if (before & OUR_BIT && !own->stands_aside)
        return original(how, wanted, old);
    bool was_blocked = before & OUR_BIT || seems_blocked(own, before);
    sigset_t passed;
    if (wanted && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK)) {
        uint64_t after = mask_after(how, before | (was_blocked ? OUR_BIT : 0), bits_of(wanted));
        own->blocked_with = after & OUR_BIT ? after : 0;
        passed = *wanted;
        if (how != SIG_UNBLOCK && !own->stands_aside)
            sigdelset(&passed, TIM_SAMPLE_SIGNAL);
        wanted = &passed;
    }
    int result = original(how, wanted, old);
    if (result == 0 && old && was_blocked)
        sigaddset(old, TIM_SAMPLE_SIGNAL);
    come_back_if_taken(own);
    return result;
}

/* One of ours is pending only if the signal was blocked where we could not see it. */
static TIM_TRAMPOLINE int wait_for_signal(const sigset_t *set, siginfo_t *info,
                                          const struct timespec *timeout, uintptr_t fourth,
                                          uintptr_t fifth, struct tim_link *link)
{
    (void) fourth, (void) fifth;
    int (*original)(const sigset_t *, siginfo_t *, const struct timespec *) =
        tim_link_original(link);
    struct tim_sampled_thread *own = tim_sampled_self();
    siginfo_t unasked;
    info = info ? info : &unasked;
    int number;
    do
        number = original(set, info, timeout);
    while (number == TIM_SAMPLE_SIGNAL && tim_timers_origin(own ? &own->timers : NULL, info));
    if (own && number == TIM_SAMPLE_SIGNAL)
        come_back_if_taken(own);
    return number;
}

static TIM_TRAMPOLINE int wait_for_number(const sigset_t *set, int *number, uintptr_t third,
                                          uintptr_t fourth, uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    struct tim_sampled_thread *own = tim_sampled_self();
    siginfo_t info;
    /* sigwait would not say whose it is, so what is pending already is taken here. */
    while (bits_of(set) & OUR_BIT && is_pending() &&
           TIM_SYSCALL(rt_sigtimedwait, set, &info, &(struct timespec){ 0 }, sizeof(uint64_t)) >
               0) {
        if (info.si_signo == TIM_SAMPLE_SIGNAL &&
            tim_timers_origin(own ? &own->timers : NULL, &info))
            continue;
        *number = info.si_signo;
        if (own)
            come_back_if_taken(own);
        return 0;
    }
    return ((int (*)(const sigset_t *, int *)) tim_link_original(link))(set, number);
}

#define HOOK(name, hook_function)                                                     \
    {                                                                                 \
        .symbol = #name, .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_PROCESS, \
        .function = (void (*)(void))(hook_function)                                   \
    }

void tim_disguise_add_hooks(void)
{
    static const struct tim_hook hooks[] = {
        HOOK(sigaction, change_action),     HOOK(__sigaction, change_action),
        HOOK(signal, change_handler),       HOOK(bsd_signal, change_handler),
        HOOK(sysv_signal, change_handler),  HOOK(__sysv_signal, change_handler),
        HOOK(sigprocmask, change_mask),     HOOK(pthread_sigmask, change_mask),
        HOOK(sigwaitinfo, wait_for_signal), HOOK(sigtimedwait, wait_for_signal),
        HOOK(sigwait, wait_for_number),
    };
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
}
