#include "decode.h"

/* Whole libraries are read with the first, which leaves out the operands. */
static ZydisDecoder quick;
static ZydisDecoder thorough;

void tim_decode_prepare(void)
{
    ZydisDecoderInit(&thorough, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    quick = thorough;
    ZydisDecoderEnableMode(&quick, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
}

static enum tim_flow flow_of(const struct tim_instruction *instruction)
{
    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return TIM_CALLS;
    case ZYDIS_MNEMONIC_JMP:
        return TIM_JUMPS;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRETQ:
        return TIM_RETURNS;
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return TIM_TRAPS;
    default:
        return instruction->is_direct ? TIM_BRANCHES : TIM_GOES_ON;
    }
}

/* The fourth bit of the numbers of the base and index registers. */
static void read_extensions(const ZydisDecodedInstruction *decoded, int *base, int *index)
{
    bool is_vex = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
    bool is_evex = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    *base = 8 * (is_vex    ? !decoded->raw.vex.B
                 : is_evex ? !decoded->raw.evex.B
                           : decoded->raw.rex.B);
    *index = 8 * (is_vex    ? !decoded->raw.vex.X
                  : is_evex ? !decoded->raw.evex.X
                            : decoded->raw.rex.X);
}

static void read_memory_operand(struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    int base_extension, index_extension;
    read_extensions(decoded, &base_extension, &index_extension);
    bool has_sib = decoded->raw.modrm.rm == 4;
    int base = has_sib ? decoded->raw.sib.base : decoded->raw.modrm.rm;
    instruction->has_index = has_sib && decoded->raw.sib.index + index_extension != TIM_RSP;
    instruction->displacement = decoded->raw.disp.value;
    instruction->base = decoded->raw.modrm.mod != 0 || base != 5 ? base + base_extension
                        : has_sib                                ? TIM_NO_REGISTER
                                                                 : TIM_RIP;
    if (instruction->base == TIM_RIP)
        instruction->target = instruction->end + (uint64_t) instruction->displacement;
}

bool tim_decode(const uint8_t *code, size_t available, uint64_t address,
                struct tim_instruction *instruction)
{
    ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&quick, NULL, code, available, decoded)))
        return false;
    instruction->code = code;
    instruction->address = address;
    instruction->end = address + decoded->length;
    instruction->is_direct = decoded->raw.imm[0].is_relative;
    instruction->target = instruction->end + decoded->raw.imm[0].value.u;
    instruction->flow = flow_of(instruction);
    instruction->has_memory = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
                              decoded->raw.modrm.mod != 3 &&
                              decoded->mnemonic != ZYDIS_MNEMONIC_NOP;
    instruction->base = TIM_NO_REGISTER;
    if (instruction->has_memory)
        read_memory_operand(instruction);
    return true;
}

static bool is_rbx(ZydisRegister name)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) == ZYDIS_REGISTER_RBX;
}

static bool may_mention_rbx(const ZydisDecodedInstruction *decoded)
{
    if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return true;
    if (!(decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM))
        return decoded->opcode % 8 == TIM_RBX && decoded->opcode != 0xc3 && decoded->opcode != 0xeb;
    return decoded->raw.modrm.reg == TIM_RBX || decoded->raw.modrm.rm == TIM_RBX ||
           decoded->raw.sib.base == TIM_RBX || decoded->raw.sib.index == TIM_RBX;
}

bool tim_mentions_rbx(const struct tim_instruction *instruction)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!may_mention_rbx(&instruction->decoded) ||
        instruction->decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
        instruction->decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&thorough, instruction->code,
                                           instruction->decoded.length, &decoded, operands)))
        return false;
    for (size_t i = 0; i < decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                ? is_rbx(operand->reg.value)
                : operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                      (is_rbx(operand->mem.base) || is_rbx(operand->mem.index)))
            return true;
    }
    return false;
}

unsigned tim_written_registers(const struct tim_instruction *instruction)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&thorough, instruction->code,
                                           instruction->decoded.length, &decoded, operands)))
        return ~0U;
    unsigned written = 0;
    for (size_t i = 0; i < decoded.operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER ||
            !(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        ZydisRegister whole =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operands[i].reg.value);
        if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
            written |= 1U << (whole - ZYDIS_REGISTER_RAX);
    }
    return written;
}

/* Its opcode if that is a single byte, else 0. */
static uint8_t plain_opcode(const ZydisDecodedInstruction *decoded)
{
    return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                   decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT
               ? decoded->opcode
               : 0;
}

static int register_field(const ZydisDecodedInstruction *decoded)
{
    return decoded->raw.modrm.reg + 8 * decoded->raw.rex.R;
}

bool tim_saves_rbx(const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (plain_opcode(decoded) == 0x50 + TIM_RBX) /* push */
        return !decoded->raw.rex.B;
    return plain_opcode(decoded) == 0x89 && decoded->raw.rex.W && /* mov */
           register_field(decoded) == TIM_RBX &&
           (instruction->base == TIM_RSP || instruction->base == TIM_RBP);
}

bool tim_loads_stack_pointer(const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    bool is_first = register_field(decoded) == TIM_RSP;
    bool is_second =
        decoded->raw.modrm.mod == 3 && decoded->raw.modrm.rm == TIM_RSP && !decoded->raw.rex.B;
    switch (plain_opcode(decoded)) {
    case 0x50 + 8 + TIM_RSP: /* pop */
        return !decoded->raw.rex.B;
    case 0x87: /* xchg */
        return is_first || is_second;
    case 0x89: /* mov, in its two directions */
        return is_second;
    case 0x8b:
        return is_first;
    case 0x8d: /* lea */
        return is_first && instruction->base != TIM_RSP;
    default:
        return false;
    }
}

bool tim_shifts_stack_pointer(const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (plain_opcode(decoded) == 0x01) /* add, in its two directions */
        return decoded->raw.modrm.mod == 3 && decoded->raw.modrm.rm == TIM_RSP &&
               !decoded->raw.rex.B;
    return plain_opcode(decoded) == 0x03 && register_field(decoded) == TIM_RSP;
}

bool tim_reads_flags(const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    int row = decoded->opcode >> 4;
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
        decoded->opcode_map == ZYDIS_OPCODE_MAP_0F)
        return row == 4 || row == 8 || row == 9; /* cmovcc, jcc, setcc */
    return plain_opcode(decoded) >> 4 == 7 || decoded->mnemonic == ZYDIS_MNEMONIC_ADC ||
           decoded->mnemonic == ZYDIS_MNEMONIC_SBB;
}
