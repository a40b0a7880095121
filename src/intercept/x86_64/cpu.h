#ifndef TIM_INTERCEPT_X86_64_CPU_H
#define TIM_INTERCEPT_X86_64_CPU_H

#include <cpuid.h>
#include <elf.h>
#include <string.h>

#include "intercept/call.h"

#define TIM_CAN_INTERCEPT 1
#define TIM_RELOCATION_CALL R_X86_64_JUMP_SLOT
#define TIM_RELOCATION_ADDRESS R_X86_64_GLOB_DAT
#define TIM_RELOCATION_WORD R_X86_64_64
#define TIM_RELOCATION_COPY R_X86_64_COPY
#define TIM_OWN_CONVENTION 0
#define TIM_RESOLVER_NOTE(slot, index) ((void *) (index))

/* Under this convention the compiler saves xmm6 to xmm15 if it needs them, which it rarely does.
 * A caller that knows its callee need not align the stack. */
#define TIM_ENTRY_ABI __attribute__((ms_abi))
#define TIM_ALIGNS_STACK __attribute__((force_align_arg_pointer))

struct tim_registers {
    uintptr_t arguments[6];
    uintptr_t result;
};

#define TIM_STUB_SIZE 16

static inline void tim_cpu_write_stub(unsigned char *code, int32_t distance)
{
    static const unsigned char stub[TIM_STUB_SIZE] = {
        0xf3, 0x0f, 0x1e, 0xfa,          /* endbr64 */
        0x4c, 0x8b, 0x1d, 0,    0, 0, 0, /* mov link(%rip), %r11 */
        0x41, 0xff, 0x23,                /* jmp *(%r11) */
        0xcc, 0xcc,
    };
    distance -= 11;
    memcpy(code, stub, sizeof stub);
    memcpy(code + 7, &distance, sizeof distance);
}

/* What XSAVE needs for the vector and x87 registers; 0 if there is only FXSAVE. */
extern TIM_HIDDEN uint64_t tim_cpu_state_size;

static inline void tim_cpu_prepare(void)
{
    enum {
        THROUGH_YMM = 832,
        ZMM_COMPONENT = 7
    };
    unsigned size = 0;
    unsigned offset = 0;
    unsigned features = 0;
    unsigned unused;
    __cpuid(1, unused, unused, features, unused);
    if (!(features & bit_OSXSAVE))
        return;
    __cpuid_count(0xd, ZMM_COMPONENT, size, offset, unused, unused);
    tim_cpu_state_size = TIM_MAX(offset + size, THROUGH_YMM);
}

/* glibc scrambles the pointer with a word of the thread's. The caller checks this against a buffer
 * whose stack it knows. */
static inline uintptr_t tim_cpu_jump_stack(const void *buffer)
{
    uintptr_t stack = ((const uintptr_t *) buffer)[6];
#ifdef __GLIBC__
    __asm__("ror $17, %0; xor %%fs:0x30, %0" : "+r"(stack));
#endif
    return stack;
}

/* A shadow stack would refuse the return. Without one, the instruction that reads it does nothing.
 */
static inline const void *tim_cpu_return_in(const unsigned char *code)
{
    uintptr_t shadow_stack = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8 # rdsspq %%rax" : "+a"(shadow_stack));
    for (int i = 0; code && !shadow_stack && i < 32; i++)
        if (code[i] == 0xc3)
            return code + i;
    return NULL;
}

/* Whether some bytes look like an operand that names the slot, other than of a call or jump. */
static inline bool tim_cpu_code_reads(const uint8_t *code, size_t size, const void *slot)
{
    for (size_t i = 1; i + 1 + sizeof(int32_t) <= size; i++) {
        if ((code[i] & 0xc7) != 0x05) /* relative to the next instruction */
            continue;
        int32_t distance;
        __builtin_memcpy(&distance, code + i + 1, sizeof distance);
        uintptr_t immediate_size =
            (uintptr_t) slot - ((uintptr_t) code + i + 1 + sizeof distance + (uintptr_t) distance);
        if (immediate_size <= 4 && (code[i - 1] != 0xff || (code[i] != 0x15 && code[i] != 0x25)))
            return true;
    }
    return false;
}

#endif
