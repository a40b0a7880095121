/* The little that we ask of an x86-64 instruction. */
#ifndef TIM_FUNCTIONS_DECODE_H
#define TIM_FUNCTIONS_DECODE_H

#include <Zydis/Zydis.h>

#include "adapter.h"

/* As instructions number them. */
#define TIM_RBX 3
#define TIM_RSP 4
#define TIM_RBP 5
#define TIM_RIP 16
#define TIM_NO_REGISTER (-1)

enum tim_flow {
    TIM_GOES_ON,
    TIM_CALLS,
    TIM_BRANCHES, /* on a condition */
    TIM_JUMPS,
    TIM_RETURNS,
    TIM_TRAPS,
};

struct tim_instruction {
    ZydisDecodedInstruction decoded;
    const uint8_t *code;
    uint64_t address;
    uint64_t end;
    enum tim_flow flow;
    bool is_direct;  /* it names where it leads */
    uint64_t target; /* that place, or the one that its rip-relative operand names */
    bool has_memory; /* an explicit operand, which these three describe */
    bool has_index;
    int base;
    int64_t displacement;
};

void tim_decode_prepare(void);
bool tim_decode(const uint8_t *code, size_t available, uint64_t address,
                struct tim_instruction *instruction);
/* Whether an operand is rbx or a part of it. */
bool tim_mentions_rbx(const struct tim_instruction *instruction);
bool tim_saves_rbx(const struct tim_instruction *instruction);
/* Whether it gives rsp a value that need not lie in the same stack. */
bool tim_loads_stack_pointer(const struct tim_instruction *instruction);
/* Adds a variable to it, as coroutines do that copy their stacks. alloca subtracts. */
bool tim_shifts_stack_pointer(const struct tim_instruction *instruction);
/* A bit for each general register that it may change. */
unsigned tim_written_registers(const struct tim_instruction *instruction);
bool tim_reads_flags(const struct tim_instruction *instruction);

static inline bool tim_never_goes_on(const struct tim_instruction *instruction)
{
    return instruction->flow >= TIM_JUMPS;
}

#endif
