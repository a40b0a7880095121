/* A processor for which interception is not written: tim_hooks_apply refuses. */
#ifndef TIM_INTERCEPT_GENERIC_CPU_H
#define TIM_INTERCEPT_GENERIC_CPU_H

#define TIM_CAN_INTERCEPT 0
#define TIM_RELOCATION_CALL (-1U)
#define TIM_RELOCATION_ADDRESS (-2U)
#define TIM_RELOCATION_WORD (-3U)
#define TIM_RELOCATION_COPY (-4U)
#define TIM_OWN_CONVENTION 0
#define TIM_RESOLVER_NOTE(slot, index) ((void *) (index))
#define TIM_ENTRY_ABI
#define TIM_ALIGNS_STACK
#define TIM_STUB_SIZE 16

struct tim_registers {
    uintptr_t arguments[6];
    uintptr_t result;
};

#define tim_cpu_write_stub(code, distance) ((void) (code))
#define tim_cpu_prepare() ((void) 0)
#define tim_cpu_jump_stack(buffer) ((void) (buffer), (uintptr_t) 0)
#define tim_cpu_return_in(code) NULL

/* Nothing leads to these. */
#pragma weak tim_entry_integers
#pragma weak tim_entry_typed
#pragma weak tim_entry_around
#pragma weak tim_entry_sometimes
#pragma weak tim_entry_resolver
#pragma weak tim_entry_return
#pragma weak tim_cpu_call_preserving
#pragma weak tim_cpu_call_from

static inline bool tim_cpu_code_reads(const uint8_t *code, size_t size, const void *slot)
{
    (void) code, (void) size, (void) slot;
    return true;
}

#endif
