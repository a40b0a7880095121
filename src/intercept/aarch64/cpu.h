#ifndef TIM_INTERCEPT_AARCH64_CPU_H
#define TIM_INTERCEPT_AARCH64_CPU_H

#include <elf.h>
#include <setjmp.h>
#include <string.h>

#include "intercept/call.h"

#define TIM_CAN_INTERCEPT 1
#define TIM_RELOCATION_CALL R_AARCH64_JUMP_SLOT
#define TIM_RELOCATION_ADDRESS R_AARCH64_GLOB_DAT
#define TIM_RELOCATION_WORD R_AARCH64_ABS64
#define TIM_RELOCATION_COPY R_AARCH64_COPY
#define TIM_OWN_CONVENTION 0x80 /* STO_AARCH64_VARIANT_PCS */
#define TIM_RESOLVER_NOTE(slot, index) ((void) (index), (void *) (slot))
#define TIM_ENTRY_ABI
#define TIM_ALIGNS_STACK

struct tim_registers {
    union {
        uintptr_t arguments[8];
        uintptr_t result;
    };
};

#define TIM_STUB_SIZE 16

/* A jump orders no loads. The barrier makes an acquire of the load that led here, and the last load
 * makes one of the link's. Stubs need no landing pad: their pages are not guarded. */
static inline void tim_cpu_write_stub(unsigned char *code, int32_t distance)
{
    const uint32_t stub[] = {
        0xd50339bf,                                  /* dmb ishld */
        0x58000010 | (uint32_t) (distance - 4) << 3, /* ldr x16, link */
        0xc8dffe11,                                  /* ldar x17, [x16] */
        0xd61f0220,                                  /* br x17 */
    };
    memcpy(code, stub, sizeof stub);
}

/* glibc scrambles the stack pointer with a word that it keeps to itself. */
extern TIM_HIDDEN uintptr_t tim_cpu_jump_key;

static inline uintptr_t tim_cpu_jump_stack(const void *buffer)
{
    return ((const uintptr_t *) buffer)[13] ^ tim_cpu_jump_key;
}

static inline void tim_cpu_prepare(void)
{
    sigjmp_buf buffer;
    uintptr_t stack;
    sigsetjmp(buffer, 0);
    __asm__ volatile("mov %0, sp" : "=r"(stack) : : "memory");
    tim_cpu_jump_key ^= tim_cpu_jump_stack(buffer) ^ stack;
}

/* The end of a function with the smallest frame. A guarded control stack would refuse the return;
 * CHKFEAT clears the bit if there is one. */
static inline const void *tim_cpu_return_in(const unsigned char *code)
{
    const uint32_t pop_frame = 0xa8c17bfd;
    const uint32_t autiasp = 0xd50323bf;
    const uint32_t ret = 0xd65f03c0;
    register uintptr_t is_unguarded __asm__("x16") = 1;
    __asm__ volatile("hint #40" : "+r"(is_unguarded));
    const uint32_t *words = (const void *) code;
    for (int i = 0; words && is_unguarded && i < 8 && words[i] != ret; i++)
        if (words[i] == pop_frame && words[i + 1 + (words[i + 1] == autiasp)] == ret)
            return words + i;
    return NULL;
}

/* Only attaching asks, which is not written for this processor. */
#define tim_cpu_code_reads(code, size, slot) ((void) (slot), true)

#endif
