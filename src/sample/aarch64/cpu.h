#ifndef TIM_SAMPLE_AARCH64_CPU_H
#define TIM_SAMPLE_AARCH64_CPU_H

#include <signal.h>
#include <string.h>
#include <ucontext.h>

#include "os/compiler.h"

#define TIM_CAN_UNWIND 1
#define TIM_HAS_LINK_REGISTER 1
#define TIM_DWARF_REGISTERS 32
#define TIM_DWARF_FRAME 29
#define TIM_DWARF_STACK 31
#define TIM_DWARF_RETURN 30
/* There is no room for x28, so the rules of a function that saves it are looked up each time. */
#define TIM_DWARF_PRESERVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 29, 30

static inline uintptr_t tim_cpu_read_context(const ucontext_t *context, uintptr_t *values)
{
    memcpy(values, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    values[TIM_DWARF_STACK] = context->uc_mcontext.sp;
    return context->uc_mcontext.pc;
}

TIM_INLINE void tim_cpu_capture(ucontext_t *context)
{
    mcontext_t *to = &context->uc_mcontext;
    memset(context, 0, sizeof *context);
    __asm__ volatile("adr %0, .; mov %1, sp; mov %2, x29"
                     : "=r"(to->pc), "=r"(to->sp), "=r"(to->regs[TIM_DWARF_FRAME]));
}

static inline void tim_cpu_call_on_stack(void (*function)(void), uintptr_t top)
{
    __asm__ volatile("mov x19, sp; mov sp, %1; blr %0; mov sp, x19"
                     :
                     : "r"(function), "r"(top)
                     : "x19", "x30", "memory");
}

static inline bool tim_cpu_follows_call(const unsigned char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes + 4, sizeof word);
    return (word & 0xfc000000) == 0x94000000 /* bl */ ||
           (word & 0xfefff000) == 0xd63f0000 /* blr, with or without authentication */;
}

/* Both end in `br x17`, and before it use only x16 and x17, or are our `dmb ishld`. */
static inline bool tim_cpu_is_in_stub(const uint32_t *code)
{
    for (int i = 0; i < 4 && code[i] != 0xd61f0220; i++)
        if (i == 3 || ((code[i] & 0x1e) != 16 && code[i] != 0xd50339bf))
            return false;
    return true;
}

static inline int32_t tim_cpu_signal_registers(const uint32_t *code)
{
    bool is_sigreturn = code[0] == 0xd2801168 /* mov x8, #139 */ && code[1] == 0xd4000001 /* svc */;
    return is_sigreturn ? sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) : 0;
}

#define tim_cpu_local_bytes(bytes) 0

#endif
