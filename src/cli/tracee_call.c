/* Each function returns as a signal handler does, into a frame that holds the thread's true state.
 * So the thread recovers by itself if we are killed. Otherwise we catch it before that, since
 * returning from a signal makes an interrupted sleep fail. */
#ifdef __x86_64__

#include "cli/tracee_call.h"

#include <cpuid.h>
#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "os/compiler.h"

#define RED_ZONE 128
#define DIRECTION_FLAG 0x400
#define SYSCALL_STOP (SIGTRAP | 0x80)
#define XSAVE_LEAF 0xd
#define SOFTWARE_BYTES_AT 464
#define FEATURES_AT 512
#define SMALLEST_XSTATE 576
#define START_MAGIC 0x46505853
#define END_MAGIC 0x46505845
#define BIT(signal) (UINT64_C(1) << ((signal) -1))
/* A fault with its signal blocked would reset the program's handler. */
#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE))

/* Turns what ptrace gives into what a signal frame holds. Returns the size. */
static size_t frame_xstate(uint8_t *xstate)
{
    uint64_t features;
    memcpy(&features, xstate + FEATURES_AT, sizeof features);
    unsigned size = SMALLEST_XSTATE, length, offset, unused;
    for (int i = 2; i < 64; i++)
        if (features >> i & 1 &&
            __get_cpuid_count(XSAVE_LEAF, i, &length, &offset, &unused, &unused))
            size = TIM_MAX(size, offset + length);
    const uint32_t end = END_MAGIC;
    struct { /* the kernel's _fpx_sw_bytes, which musl does not declare */
        uint32_t magic, extended_size;
        uint64_t features;
        uint32_t size, padding[7];
    } header = { START_MAGIC, size + sizeof end, features | 3, size, { 0 } };
    memcpy(xstate + SOFTWARE_BYTES_AT, &header, sizeof header);
    memcpy(xstate + size, &end, sizeof end);
    return header.extended_size;
}

static bool write_frame(struct tim_loan *loan)
{
    static uint8_t xstate[TIM_LARGEST_XSTATE + sizeof(uint32_t)];

    const struct user_regs_struct *r = &loan->registers;
    memcpy(xstate, loan->xstate, loan->xstate_size);
    size_t size = frame_xstate(xstate);
    uintptr_t xstate_at = (r->rsp - RED_ZONE - size) / 64 * 64;
    loan->frame = (xstate_at - sizeof(ucontext_t)) / 16 * 16;

    bool restarts = tim_tracee_is_blocked(r);
    /* Invalid flags leave the alternate stack as it is. */
    ucontext_t context = { .uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE,
                           .uc_mcontext.fpregs = (void *) xstate_at };
    const unsigned long long general[] = {
        r->r8,
        r->r9,
        r->r10,
        r->r11,
        r->r12,
        r->r13,
        r->r14,
        r->r15,
        r->rdi,
        r->rsi,
        r->rbp,
        r->rbx,
        r->rdx,
        restarts ? r->orig_rax : r->rax,
        r->rcx,
        r->rsp,
        r->rip - (restarts ? TIM_SYSCALL_SIZE : 0),
        r->eflags,
        r->cs | r->ss << 48,
    };
    memcpy(context.uc_mcontext.gregs, general, sizeof general);
    memcpy(&context.uc_sigmask, &loan->signals, sizeof loan->signals);
    return tim_tracee_write(loan->tracee, xstate_at, xstate, size) &&
           tim_tracee_write(loan->tracee, loan->frame, &context, sizeof context) &&
           tim_tracee_write(loan->tracee, loan->frame - sizeof(uintptr_t),
                            &loan->tracee->signal_return, sizeof(uintptr_t));
}

/* At the entry of its sigreturn, the thread makes a harmless call instead. */
static bool aim(struct tim_loan *loan, uintptr_t function, const uintptr_t arguments[6])
{
    struct user_regs_struct r = loan->registers;
    r.orig_rax = loan->has_run ? SYS_getpid : ~0ULL;
    r.eflags &= ~DIRECTION_FLAG;
    r.rip = function ? function : loan->tracee->signal_return;
    r.rsp = loan->frame - (function ? sizeof(uintptr_t) : 0);
    if (function) {
        r.rdi = arguments[0], r.rsi = arguments[1], r.rdx = arguments[2];
        r.rcx = arguments[3], r.r8 = arguments[4], r.r9 = arguments[5];
    }
    return ptrace(PTRACE_SETREGS, loan->thread, 0, &r) == 0;
}

bool tim_loan_begin(struct tim_loan *loan)
{
    struct iovec xstate = { loan->xstate, sizeof loan->xstate };
    uint64_t blocked = ~FAULTS;
    loan->has_run = false;
    loan->is_stopped = true;
    if (ptrace(PTRACE_GETREGSET, loan->thread, NT_X86_XSTATE, &xstate) != 0 ||
        ptrace(PTRACE_GETSIGMASK, loan->thread, sizeof loan->signals, &loan->signals) != 0)
        return false;
    loan->xstate_size = xstate.iov_len;
    return write_frame(loan) && aim(loan, 0, NULL) &&
           ptrace(PTRACE_SETSIGMASK, loan->thread, sizeof blocked, &blocked) == 0;
}

bool tim_loan_call(struct tim_loan *loan, uintptr_t function, const uintptr_t arguments[6],
                   long *mapped)
{
    if (!aim(loan, function, arguments))
        return false;
    loan->has_run = true;
    for (long signal = 0;;) {
        ptrace(PTRACE_SYSCALL, loan->thread, 0, signal);
        int status = tim_tracee_wait(loan->thread);
        struct user_regs_struct r;
        loan->is_stopped = status >= 0 && ptrace(PTRACE_GETREGS, loan->thread, 0, &r) == 0;
        if (!loan->is_stopped)
            return false;
        int cause = status >> 8;
        signal = cause == SIGSTOP ? SIGSTOP : 0;
        if (cause == SYSCALL_STOP && r.orig_rax == SYS_mmap)
            *mapped = (long) r.rax;
        if (cause == SYSCALL_STOP && r.orig_rax == SYS_rt_sigreturn && r.rsp == loan->frame)
            return true;
        if (cause < NSIG && !signal)
            return false;
    }
}

void tim_loan_end(struct tim_loan *loan)
{
    if (loan->has_run) {
        if (loan->is_stopped) {
            aim(loan, 0, NULL);
            ptrace(PTRACE_INTERRUPT, loan->thread, 0, 0);
            ptrace(PTRACE_CONT, loan->thread, 0, 0);
        }
        if ((loan->is_stopped ? tim_tracee_wait : tim_tracee_interrupt)(loan->thread) < 0)
            return;
    }
    ptrace(PTRACE_SETREGSET, loan->thread, NT_X86_XSTATE,
           &(struct iovec){ loan->xstate, loan->xstate_size });
    ptrace(PTRACE_SETSIGMASK, loan->thread, sizeof loan->signals, &loan->signals);
    ptrace(PTRACE_SETREGS, loan->thread, 0, &loan->registers);
}

#endif
