/* Which signals are watched, and deciding that one is fatal. A handler of the program's own comes
 * first, since it may recover: runtimes take faults as a matter of course. */
#include "sample/signals.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "intercept/cpu.h"
#include "intercept/hook.h"
#include "os/clock.h"
#include "os/dying.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/objects.h"
#include "os/syscall.h"
#include "record/recorder.h"
#include "record/source.h"
#include "sample/contexts.h"
#include "sample/unwind.h"
#include "settings/launch.h"
#include "settings/parse.h"
#include "settings/settings.h"

#define BIT TIMEMORY_SIGNAL
#define DEFAULT_SET \
    (BIT(SIGQUIT) | BIT(SIGILL) | BIT(SIGABRT) | BIT(SIGBUS) | BIT(SIGSEGV) | BIT(SIGFPE))
#define NEVER_WATCHED                                                                          \
    (BIT(SIGKILL) | BIT(SIGSTOP) | BIT(SIGURG) | BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGWINCH) | \
     BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU) | BIT(32) | BIT(33)) /* the last are libc's */
#define FRAMES_OF_A_HANDLER 128

/* Under tim_lock. */
static struct {
    struct tim_takeover takeover;
    unsigned count;
    bool is_taken;
} watches[TIM_LAST_SIGNAL + 1];
static struct {
    bool is_by_setting;
    uint64_t signals;
    uint64_t last_setting; /* what the settings last asked for */
} detection;

/* A call of the program's handler. It goes stale if that jumps out; see handler_under_way. */
struct chained_call {
    struct tim_signal signal;
    uintptr_t return_address;
};
static TIM_THREAD_LOCAL const struct chained_call *chained;

static void on_signal(int number, siginfo_t *info, void *context);

static TIM_NOINLINE void call_program(struct tim_takeover *takeover,
                                      const struct tim_signal *signal)
{
    struct chained_call call = { *signal, (uintptr_t) __builtin_return_address(0) };
    const struct chained_call *outer = chained;
    chained = &call;
    tim_takeover_call(takeover, signal);
    chained = outer;
}

static bool is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

/* After the program's handler has returned. */
static bool has_given_up(const struct tim_signal *signal)
{
    return tim_signal_is_default(signal->number)
               ? tim_signal_is_fault(signal) || is_pending(signal->number) ||
                     tim_signal_is_from_abort(signal)
               : tim_signal_is_from_abort(signal);
}

/* The kernel spares the first process of a container the default action, but for its own faults. */
static bool is_spared(const struct tim_signal *signal)
{
    return getpid() == 1 && !tim_signal_is_fault(signal) && !tim_signal_is_from_abort(signal);
}

static void deal_with(struct tim_takeover *takeover, const struct tim_signal *signal)
{
    if (tim_takeover_has_handler(takeover)) {
        call_program(takeover, signal);
        if (!has_given_up(signal))
            return;
    } else if (takeover->earlier.sa_handler == SIG_IGN) {
        return;
    }
    if (is_spared(signal))
        return;
    if (tim_fork_memory_is_borrowed() || !TIM_LOAD(watches[signal->number].count) ||
        tim_crash_report(signal))
        tim_signal_raise_again(signal);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct tim_signal signal = { number, info, context };
    struct tim_takeover *takeover = &watches[number].takeover;
    tim_signal_handler *current = tim_signal_current_handler(number);
    /* A later handler that passes everything on would have found nothing to call but for us. */
    bool is_passed_on = current && current != on_signal;
    if (is_passed_on && !tim_takeover_has_handler(takeover) &&
        !(info && context && tim_signal_is_fault(&signal)))
        return;
    if (info && context)
        deal_with(takeover, &signal);
    else
        tim_takeover_call(takeover, &signal);
}

bool tim_signals_program_handles(const struct tim_takeover *takeover, int number)
{
    return tim_takeover_has_handler(
        takeover->earlier.sa_sigaction == on_signal ? &watches[number].takeover : takeover);
}

void tim_signals_pass_on(struct tim_takeover *takeover, const struct tim_signal *signal)
{
    if (takeover->earlier.sa_sigaction == on_signal)
        deal_with(&watches[signal->number].takeover, signal);
    else if (tim_takeover_has_handler(takeover))
        tim_takeover_call(takeover, signal);
    else if (takeover->earlier.sa_handler == SIG_DFL && !is_spared(signal))
        tim_signal_raise_again(signal);
}

/* The signal whose handler, called by us, is among the caller's callers; else NULL. */
static TIM_NOINLINE const struct tim_signal *handler_under_way(void)
{
    struct chained_call call;
    if (tim_memory_copy(&call, (uintptr_t) chained, sizeof call) != sizeof call)
        return NULL;
    ucontext_t context;
    struct tim_unwinder frame;
    tim_context_capture(&context);
    tim_unwind_from_context(&frame, &context);
    for (int level = 0; level < FRAMES_OF_A_HANDLER && tim_unwind_next(&frame); level++)
        if (frame.address + 1 == call.return_address)
            return &chained->signal;
    return NULL;
}

/* The program's handler may end the process and never return to ours. `sent` is 0 for an exit. */
static void notice_ending(int sent)
{
    const struct tim_signal *signal = chained ? handler_under_way() : NULL;
    if (signal && !tim_fork_memory_is_borrowed() &&
        (!sent || (sent == signal->number && tim_signal_is_default(sent) && !is_spared(signal))) &&
        tim_crash_report(signal) && sent)
        sigaction(sent, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
}

static uintptr_t exit_hook(uintptr_t status, uintptr_t second, uintptr_t third, uintptr_t fourth,
                           uintptr_t fifth, struct tim_link *link)
{
    (void) second, (void) third, (void) fourth, (void) fifth;
    notice_ending(0);
    tim_dying_stand_aside();
    ((void (*)(int)) tim_link_original(link))((int) status);
    return 0;
}

static uintptr_t raise_hook(uintptr_t number, uintptr_t second, uintptr_t third, uintptr_t fourth,
                            uintptr_t fifth, struct tim_link *link)
{
    (void) second, (void) third, (void) fourth, (void) fifth;
    if ((int) number)
        notice_ending((int) number);
    return (uintptr_t) ((int (*)(int)) tim_link_original(link))((int) number);
}

static uintptr_t kill_hook(uintptr_t process, uintptr_t number, uintptr_t third, uintptr_t fourth,
                           uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    if ((int) number && ((pid_t) process == 0 || (pid_t) process == getpid()))
        notice_ending((int) number);
    return (uintptr_t) ((int (*)(pid_t, int)) tim_link_original(link))((pid_t) process,
                                                                       (int) number);
}

static void add_hooks(void)
{
#define HOOK(name, hook)                                                                  \
    {                                                                                     \
        .symbol = #name, .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_PROCESS + 1, \
        .function = (void (*)(void))(hook)                                                \
    }
    static const struct tim_hook hooks[] = { HOOK(_exit, exit_hook), HOOK(_Exit, exit_hook),
                                             HOOK(raise, raise_hook), HOOK(kill, kill_hook) };
#undef HOOK
    static bool are_added;

    if (!TIM_CAN_INTERCEPT || TIM_EXCHANGE(are_added, true) || !tim_objects_are_dynamic() ||
        tim_host_has_thread_sanitizer())
        return;
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
    tim_signal_stacks_follow_threads();
    tim_hooks_apply();
}

/* Under tim_lock. A signal that the program ignores stays ignored, also for what it executes. */
static void count_watches(uint64_t signals, int change)
{
    bool is_allowed = tim_setting_flag(TIM_SETTING_ALLOW_SIGNAL_HANDLER);
    for (int number = 1; number <= TIM_LAST_SIGNAL; number++) {
        __typeof__(watches[0]) *watch = &watches[number];
        if (signals & BIT(number))
            TIM_STORE(watch->count, watch->count + change);
        bool is_wanted = watch->count && is_allowed;
        if (is_wanted == watch->is_taken ||
            (is_wanted && (uintptr_t) tim_signal_current_handler(number) == (uintptr_t) SIG_IGN))
            continue;
        if (is_wanted)
            tim_takeover_begin(&watch->takeover, number, on_signal, SA_ONSTACK);
        else
            tim_takeover_end(&watch->takeover, number, on_signal, false);
        watch->is_taken = is_wanted;
        if (number == SIGSEGV || number == SIGBUS)
            tim_signals_spare(number, is_wanted);
    }
    tim_signal_stacks_set_wanted(watches[SIGSEGV].is_taken);
}

/* Does now what a handler cannot. */
static int prepare(void)
{
    if (!tim_crash_prepare()) {
        tim_warn("out of memory; signals are not detected");
        return -ENOMEM;
    }
    tim_launch_rank();
    tim_clock_local(tim_launch_time(), &(struct tm){ 0 });
    add_hooks();
    return 0;
}

int tim_signals_check(uint64_t signals)
{
    if (!(signals & NEVER_WATCHED))
        return 0;
    tim_warn("signal %d cannot be detected: it cannot be caught, or ends no process",
             __builtin_ctzll(signals & NEVER_WATCHED) + 1);
    return -EINVAL;
}

int tim_signals_watch(uint64_t signals)
{
    int result = signals ? prepare() : 0;
    if (result < 0 || !signals)
        return result;
    tim_lock();
    count_watches(signals, 1);
    tim_unlock();
    tim_signal_stack_provide();
    return 0;
}

void tim_signals_release(uint64_t signals)
{
    if (!signals || tim_is_dying())
        return;
    tim_lock();
    count_watches(signals, -1);
    tim_unlock();
}

static bool variable_is_on(const char *verb, const char *name)
{
    char variable[48];
    snprintf(variable, sizeof variable, "SIGNAL_%s_%s", verb, name);
    const char *text = getenv(variable);
    if (text && *text && !tim_parse_is_flag(text))
        tim_warn("%s: '%.100s' is neither on nor off, and is ignored", variable, text);
    return text && tim_parse_is_flag(text) && !tim_parse_is_false(text);
}

static uint64_t selected_signals(void)
{
    /* 3.3 also names EMULATE, KILL, STOP and URGENT, of which there is nothing to report. */
    static const struct {
        const char *name;
        int number;
    } names[] = {
        { "HANGUP", SIGHUP },        { "INTERRUPT", SIGINT }, { "QUIT", SIGQUIT },
        { "ILLEGAL", SIGILL },       { "TRAP", SIGTRAP },     { "ABORT", SIGABRT },
        { "FPE", SIGFPE },           { "BUS", SIGBUS },       { "SEGFAULT", SIGSEGV },
        { "SYSTEM", SIGSYS },        { "PIPE", SIGPIPE },     { "ALARM", SIGALRM },
        { "TERMINATE", SIGTERM },    { "CPUTIME", SIGXCPU },  { "FILESIZE", SIGXFSZ },
        { "PROFILEALARM", SIGPROF }, { "USER1", SIGUSR1 },    { "VIRTUALALARM", SIGVTALRM },
        { "USER2", SIGUSR2 },
    };
    uint64_t signals = DEFAULT_SET;
    for (size_t i = 0; i < TIM_COUNT_OF(names); i++) {
        if (variable_is_on("ENABLE", names[i].name))
            signals |= BIT(names[i].number);
        if (variable_is_on("DISABLE", names[i].name))
            signals &= ~BIT(names[i].number);
        if (tim_setting_flag(TIM_SETTING_ENABLE_ALL_SIGNALS))
            signals |= BIT(names[i].number);
    }
    return tim_setting_flag(TIM_SETTING_DISABLE_ALL_SIGNALS) ? 0 : signals;
}

/* Under tim_lock. */
static void switch_to(uint64_t signals)
{
    count_watches(signals, 1);
    count_watches(detection.signals, -1);
    detection.signals = signals;
}

int tim_signals_enable(uint64_t signals)
{
    if (!tim_setting_flag(TIM_SETTING_ALLOW_SIGNAL_HANDLER))
        return -EPERM;
    signals = signals ? signals : selected_signals();
    int result = tim_signals_check(signals);
    result = result < 0 ? result : prepare();
    if (result < 0)
        return result;
    tim_lock();
    if (!detection.signals) {
        switch_to(signals);
        detection.is_by_setting = false;
    }
    tim_unlock();
    tim_signal_stack_provide();
    return 0;
}

void tim_signals_disable(void)
{
    if (tim_is_dying())
        return;
    tim_lock();
    if (detection.signals)
        switch_to(0);
    tim_unlock();
}

/* Only a change counts, so that reading the settings again does not undo what the program did. */
static void follow_settings(void)
{
    if (tim_is_dying())
        return;
    bool is_asked_for = tim_setting_flag(TIM_SETTING_ENABLE_SIGNAL_HANDLER) &&
                        tim_setting_flag(TIM_SETTING_ALLOW_SIGNAL_HANDLER) &&
                        tim_setting_flag(TIM_SETTING_ENABLED) && !tim_recorder_is_closed();
    uint64_t signals = is_asked_for ? selected_signals() : 0;
    if (signals && prepare() < 0)
        return;
    tim_lock();
    if (signals != detection.last_setting && (detection.is_by_setting || !detection.signals)) {
        switch_to(signals);
        detection.is_by_setting = true;
    }
    detection.last_setting = signals;
    count_watches(0, 0); /* ALLOW_SIGNAL_HANDLER may have changed */
    tim_unlock();
    tim_signal_stack_provide();
}

const struct tim_source tim_source_signals = {
    .variable = "TIMEMORY_ENABLE_SIGNAL_HANDLER",
    .follow_settings = follow_settings,
    .finish = tim_signals_disable,
    .begin_thread = tim_signal_stack_provide,
};
