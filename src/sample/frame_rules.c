/* The numbers are those of DWARF 5, section 7.24, and of the Linux Standard Base's .eh_frame. */
#include "sample/frame_rules.h"

#define MOST_REMEMBERED 4

enum encoding {
    ENCODING_ULEB = 0x01,
    ENCODING_SIGNED = 0x08,
    ENCODING_SIGNED_32 = 0x0b,
    ENCODING_UNSIGNED_32 = 0x03,
    ENCODING_FROM_HERE = 0x10,
    ENCODING_FROM_INDEX = 0x30,
};

enum instruction {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    AARCH64_NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    /* These carry an operand in their low six bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

uint64_t tim_dwarf_fixed(struct tim_dwarf_reader *reader, unsigned size, bool is_signed)
{
    if (reader->end - reader->at < (ptrdiff_t) size) {
        reader->failed = true;
        reader->at = reader->end;
        return 0;
    }
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t) *reader->at++ << 8 * i;
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

uint64_t tim_dwarf_varying(struct tim_dwarf_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    uint64_t byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = tim_dwarf_fixed(reader, 1, false);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uintptr_t read_pointer(struct tim_dwarf_reader *reader, unsigned encoding)
{
    static const unsigned char sizes[8] = { sizeof(uintptr_t), 0, 2, 4, 8, 8, 8, 8 };
    uintptr_t here = (encoding & 0x70) == ENCODING_FROM_HERE ? (uintptr_t) reader->at : 0;
    bool is_signed = encoding & ENCODING_SIGNED;
    return here + ((encoding & 7) == ENCODING_ULEB
                       ? tim_dwarf_varying(reader, is_signed)
                       : tim_dwarf_fixed(reader, sizes[encoding & 7], is_signed));
}

/* Steps over a length and that many bytes, and returns a reader of them. */
static struct tim_dwarf_reader take_block(struct tim_dwarf_reader *reader)
{
    uint64_t size = tim_dwarf_varying(reader, false);
    reader->failed |= size > (uint64_t) (reader->end - reader->at);
    struct tim_dwarf_reader block = { reader->at, reader->failed ? reader->end : reader->at + size,
                                      reader->failed };
    reader->at = block.end;
    return block;
}

static bool open_entry(struct tim_memory_probe *probe, uintptr_t entry,
                       struct tim_dwarf_reader *reader)
{
    if (entry % sizeof(uint32_t) || !tim_memory_is_readable(probe, entry, sizeof(uint32_t)))
        return false;
    uint32_t size = *(const uint32_t *) entry;
    const unsigned char *start = (const unsigned char *) entry + sizeof size;
    *reader = (struct tim_dwarf_reader){ start, start + size, false };
    return size < 1 << 24 && tim_memory_is_readable(probe, (uintptr_t) start, size);
}

/* Linkers write the index in one way only. It lies in the module, which is loaded. */
static uintptr_t find_entry(const struct tim_module *module, uintptr_t address)
{
    uintptr_t index = module->frame_index;
    const struct {
        uint8_t version, tables_encoding, count_encoding, row_encoding;
        int32_t tables;
        uint32_t count;
        struct {
            int32_t function, entry;
        } rows[];
    } *header = (const void *) index;
    if (index % sizeof(uint32_t) || module->frame_index_size < sizeof *header ||
        header->count > (module->frame_index_size - sizeof *header) / sizeof *header->rows)
        return 0;
    if (header->version != 1 || (header->tables_encoding & 7) != ENCODING_UNSIGNED_32 ||
        header->count_encoding != ENCODING_UNSIGNED_32 ||
        header->row_encoding != (ENCODING_FROM_INDEX | ENCODING_SIGNED_32) || header->count == 0)
        return 0;
    size_t low = 0;
    for (size_t high = header->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (index + header->rows[middle].function <= address)
            low = middle;
        else
            high = middle;
    }
    return index + header->rows[low].entry;
}

struct machine {
    struct tim_frame_description *found;
    uint64_t code_factor;
    uint64_t data_factor;
    unsigned encoding;
    bool has_augmentation;
    uintptr_t location;
    struct tim_frame_rules initial;
    struct tim_frame_rules remembered[MOST_REMEMBERED];
    int depth;
};

/* Leaves the reader at the instructions. */
static bool read_common_entry(struct machine *machine, struct tim_dwarf_reader *reader)
{
    tim_dwarf_fixed(reader, 4, false);
    uint64_t version = tim_dwarf_fixed(reader, 1, false);
    const unsigned char *letter = reader->at;
    while (tim_dwarf_fixed(reader, 1, false))
        continue;
    machine->code_factor = tim_dwarf_varying(reader, false);
    machine->data_factor = tim_dwarf_varying(reader, true);
    uint64_t return_register =
        version == 1 ? tim_dwarf_fixed(reader, 1, false) : tim_dwarf_varying(reader, false);
    if (reader->failed || return_register != TIM_DWARF_RETURN || (*letter && *letter != 'z'))
        return false;
    machine->has_augmentation = *letter;
    struct tim_dwarf_reader data = *letter ? take_block(reader) : *reader;
    for (; *letter; letter++) {
        if (*letter == 'R')
            machine->encoding = (unsigned) tim_dwarf_fixed(&data, 1, false);
        else if (*letter == 'P')
            read_pointer(&data, (unsigned) tim_dwarf_fixed(&data, 1, false));
        else if (*letter == 'L')
            tim_dwarf_fixed(&data, 1, false);
        machine->found->is_signal_frame |= *letter == 'S';
    }
    return !data.failed;
}

static struct tim_rule offset_rule(struct machine *machine, struct tim_dwarf_reader *reader,
                                   enum tim_rule_kind kind, bool is_signed)
{
    return (struct tim_rule){
        (int32_t) (tim_dwarf_varying(reader, is_signed) * machine->data_factor), kind
    };
}

static struct tim_rule expression_rule(struct machine *machine, struct tim_dwarf_reader *reader,
                                       enum tim_rule_kind kind)
{
    struct tim_rule rule = { (int32_t) ((uintptr_t) reader->at - machine->found->origin), kind };
    take_block(reader);
    return rule;
}

static struct tim_rule register_rule(struct machine *machine, struct tim_dwarf_reader *reader,
                                     unsigned instruction, uint64_t number)
{
    switch (instruction) {
    case OFFSET:
    case OFFSET_EXTENDED:
        return offset_rule(machine, reader, TIM_RULE_AT_OFFSET, false);
    case OFFSET_EXTENDED_SF:
        return offset_rule(machine, reader, TIM_RULE_AT_OFFSET, true);
    case VAL_OFFSET:
        return offset_rule(machine, reader, TIM_RULE_IS_OFFSET, false);
    case VAL_OFFSET_SF:
        return offset_rule(machine, reader, TIM_RULE_IS_OFFSET, true);
    case EXPRESSION:
        return expression_rule(machine, reader, TIM_RULE_AT_EXPRESSION);
    case VAL_EXPRESSION:
        return expression_rule(machine, reader, TIM_RULE_IS_EXPRESSION);
    case REGISTER:
        return (struct tim_rule){ (int32_t) tim_dwarf_varying(reader, false),
                                  TIM_RULE_IN_REGISTER };
    case RESTORE:
    case RESTORE_EXTENDED:
        return machine->initial.registers[number % TIM_DWARF_REGISTERS];
    case UNDEFINED:
        return (struct tim_rule){ 0, TIM_RULE_UNDEFINED };
    case SAME_VALUE:
        return (struct tim_rule){ 0, TIM_RULE_SAME };
    default:
        reader->failed = true;
        return (struct tim_rule){ 0 };
    }
}

static void execute(struct machine *machine, struct tim_dwarf_reader *reader)
{
    struct tim_frame_rules *rules = &machine->found->rules;
    unsigned byte = (unsigned) tim_dwarf_fixed(reader, 1, false);
    unsigned instruction = byte & 0xc0 ? byte & 0xc0 : byte;
    if (instruction == DEF_CFA || instruction == DEF_CFA_SF || instruction == DEF_CFA_REGISTER)
        rules->frame_register = (uint32_t) tim_dwarf_varying(reader, false);
    switch (instruction) {
    case NOP:
    case AARCH64_NEGATE_RA_STATE: /* any return address is stripped of its signature */
        break;
    case SET_LOC:
        machine->location = read_pointer(reader, machine->encoding);
        break;
    case ADVANCE_LOC:
        machine->location += (byte & 0x3f) * machine->code_factor;
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location += tim_dwarf_fixed(reader, 1U << (instruction - ADVANCE_LOC1), false) *
                             machine->code_factor;
        break;
    case REMEMBER_STATE:
        reader->failed |= machine->depth == MOST_REMEMBERED;
        machine->remembered[machine->depth++ % MOST_REMEMBERED] = *rules;
        break;
    case RESTORE_STATE:
        reader->failed |= machine->depth == 0;
        *rules = machine->remembered[machine->depth ? --machine->depth : 0];
        break;
    case DEF_CFA_REGISTER:
        rules->frame.kind = TIM_RULE_IS_OFFSET;
        break;
    case DEF_CFA:
    case DEF_CFA_OFFSET:
        rules->frame =
            (struct tim_rule){ (int32_t) tim_dwarf_varying(reader, false), TIM_RULE_IS_OFFSET };
        break;
    case DEF_CFA_SF:
    case DEF_CFA_OFFSET_SF:
        rules->frame = offset_rule(machine, reader, TIM_RULE_IS_OFFSET, true);
        break;
    case DEF_CFA_EXPRESSION:
        rules->frame = expression_rule(machine, reader, TIM_RULE_IS_EXPRESSION);
        break;
    case GNU_ARGS_SIZE:
        tim_dwarf_varying(reader, false);
        break;
    default: {
        uint64_t number = byte & 0xc0 ? byte & 0x3f : tim_dwarf_varying(reader, false);
        struct tim_rule rule = register_rule(machine, reader, instruction, number);
        if (number < TIM_DWARF_REGISTERS)
            rules->registers[number] = rule;
    }
    }
}

static bool run(struct machine *machine, struct tim_dwarf_reader *reader, uintptr_t address)
{
    while (reader->at < reader->end && !reader->failed && machine->location <= address)
        execute(machine, reader);
    return !reader->failed;
}

bool tim_frame_rules_find(const struct tim_module *module, struct tim_memory_probe *probe,
                          uintptr_t address, struct tim_frame_description *found)
{
    *found = (struct tim_frame_description){ .origin = find_entry(module, address) };
    struct machine machine = { .found = found };
    struct tim_dwarf_reader own;
    struct tim_dwarf_reader common;
    if (!open_entry(probe, found->origin, &own))
        return false;
    uintptr_t common_entry = (uintptr_t) own.at;
    common_entry -= tim_dwarf_fixed(&own, 4, false);
    if (!open_entry(probe, common_entry, &common) || !read_common_entry(&machine, &common))
        return false;
    machine.location = found->function = read_pointer(&own, machine.encoding);
    if (address - found->function >= read_pointer(&own, machine.encoding & 0x0f))
        return false;
    if (machine.has_augmentation)
        take_block(&own);
    if (!run(&machine, &common, UINTPTR_MAX))
        return false;
    machine.initial = found->rules;
    return run(&machine, &own, address);
}
