#ifndef TIM_SAMPLE_X86_64_CPU_H
#define TIM_SAMPLE_X86_64_CPU_H

#include <string.h>
#include <ucontext.h>

#include "os/compiler.h"

#define TIM_CAN_UNWIND 1
#define TIM_HAS_LINK_REGISTER 0
#define TIM_DWARF_REGISTERS 17
#define TIM_DWARF_FRAME 6
#define TIM_DWARF_STACK 7
#define TIM_DWARF_RETURN 16
#define TIM_DWARF_PRESERVED 3, 6, 12, 13, 14, 15, 16

static inline uintptr_t tim_cpu_read_context(const ucontext_t *context, uintptr_t *values)
{
    static const unsigned char places[TIM_DWARF_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    for (int i = 0; i < TIM_DWARF_REGISTERS; i++)
        values[i] = (uintptr_t) context->uc_mcontext.gregs[places[i]];
    return values[TIM_DWARF_RETURN];
}

TIM_INLINE void tim_cpu_capture(ucontext_t *context)
{
    greg_t *to = context->uc_mcontext.gregs;
    memset(context, 0, sizeof *context);
    __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3"
                     : "=&a"(to[REG_RIP]), "=m"(to[REG_RSP]), "=m"(to[REG_RBP]), "=m"(to[REG_RBX]));
}

static inline void tim_cpu_call_on_stack(void (*function)(void), uintptr_t top)
{
    __asm__ volatile("xchg %1, %%rsp; call *%0; mov %1, %%rsp"
                     : "+a"(function), "+b"(top)
                     :
                     : "memory");
}

static inline bool tim_cpu_follows_call(const unsigned char *bytes)
{
    static const unsigned char indirect_lengths[] = { 2, 3, 4, 6, 7 };
    for (size_t i = 0; i < sizeof indirect_lengths; i++) {
        const unsigned char *call = bytes + 8 - indirect_lengths[i];
        if (call[0] == 0xff && (call[1] & 0x38) == 0x10)
            return true;
    }
    return bytes[3] == 0xe8;
}

/* The first `sub $n, %rsp`. */
static inline size_t tim_cpu_local_bytes(const unsigned char *bytes)
{
    for (const unsigned char *at = bytes; at + 7 <= bytes + 64; at++) {
        int32_t size = at[3] <= INT8_MAX ? at[3] : 0;
        if (at[1] == 0x81)
            memcpy(&size, at + 3, sizeof size);
        if (at[0] == 0x48 && (at[1] == 0x81 || at[1] == 0x83) && at[2] == 0xec && size > 0)
            return (size_t) size;
    }
    return 0;
}

#endif
