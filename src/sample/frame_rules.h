/* What .eh_frame says about one instruction: where its caller's registers are. */
#ifndef TIM_SAMPLE_FRAME_RULES_H
#define TIM_SAMPLE_FRAME_RULES_H

#include "base/module.h"
#include "sample/cpu.h"

/* "The frame" is DWARF's canonical frame address. */
enum tim_rule_kind {
    TIM_RULE_SAME,
    TIM_RULE_UNDEFINED,
    TIM_RULE_AT_OFFSET, /* from the frame */
    TIM_RULE_IS_OFFSET,
    TIM_RULE_IN_REGISTER,
    TIM_RULE_AT_EXPRESSION, /* `number` is the distance from the tables' `origin` */
    TIM_RULE_IS_EXPRESSION,
};

struct tim_rule {
    int32_t number;
    uint8_t kind;
};

struct tim_frame_rules {
    struct tim_rule frame; /* IS_OFFSET from `frame_register`, or IS_EXPRESSION */
    uint32_t frame_register;
    struct tim_rule registers[TIM_DWARF_REGISTERS];
};

struct tim_frame_description {
    struct tim_frame_rules rules;
    uintptr_t function;
    uintptr_t origin;
    bool is_signal_frame;
};

/* False if the module's tables do not cover the address, or cannot be understood. */
bool tim_frame_rules_find(const struct tim_module *module, struct tim_memory_probe *probe,
                          uintptr_t address, struct tim_frame_description *found);

/* Bytes of those tables. Reading past the end gives zeros and sets `failed`. */
struct tim_dwarf_reader {
    const unsigned char *at;
    const unsigned char *end;
    bool failed;
};

uint64_t tim_dwarf_fixed(struct tim_dwarf_reader *reader, unsigned size, bool is_signed);
uint64_t tim_dwarf_varying(struct tim_dwarf_reader *reader, bool is_signed);

#endif
