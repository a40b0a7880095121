#include "survey.h"

#include "decode.h"
#include "unwind.h"

#define SPLIT_STACK_LIMIT 0x70 /* in the thread's control block */
#define PREFIX_FS 0x64
#define PREFIX_LOCK 0xf0

/* A function, or code that belongs to none. */
struct stretch {
    struct tim_survey *survey;
    const struct tim_routine *routine;
    struct tim_traits *traits;
    struct tim_frame_cursor cursor;
    struct tim_traits *just_called;
};

static void note_hazard(struct tim_traits *traits, const char *hazard)
{
    traits->hazard = traits->hazard ? traits->hazard : hazard;
}

static void add_edge(struct stretch *stretch, const struct tim_routine *to, enum tim_edge_kind kind)
{
    struct tim_survey *survey = stretch->survey;
    const struct tim_routine *first = survey->object->routines.items;
    if (stretch->routine)
        survey->lacks_memory |=
            !TIM_LIST_ADD(survey->edges, (struct tim_edge){ (uint32_t) (stretch->routine - first),
                                                            (uint32_t) (to - first), kind });
}

static bool is_inside(const struct tim_routine *routine, uint64_t address)
{
    return routine && address - routine->address < routine->size;
}

static void note_transfer(struct stretch *stretch, const struct tim_instruction *instruction)
{
    struct tim_survey *survey = stretch->survey;
    uint64_t target = instruction->target;
    bool is_call = instruction->flow == TIM_CALLS;
    tim_survey_mark(survey, target);
    if (is_inside(stretch->routine, target)) {
        bool is_entry = target == stretch->routine->address;
        stretch->traits->loops_to_entry |= is_entry && !is_call;
        if (is_call && !is_entry)
            note_hazard(stretch->traits, "it calls into itself, to get at a return address");
        return;
    }
    stretch->traits->can_return |= !is_call;
    const struct tim_routine *other = tim_object_routine(survey->object, target);
    if (!other)
        return;
    struct tim_traits *traits = tim_traits_of(survey, other);
    bool is_entry = target == other->address;
    add_edge(stretch, other,
             is_call    ? TIM_EDGE_CALL
             : is_entry ? TIM_EDGE_JUMP
                        : TIM_EDGE_JUMP_INSIDE);
    if (is_call) {
        traits->is_called |= is_entry;
        stretch->just_called = traits;
        return;
    }
    stretch->traits->jumps_into_another |= !is_entry;
    traits->is_referred_to = true;
    traits->is_branched_to |= instruction->flow == TIM_BRANCHES && is_entry;
    if (stretch->routine)
        traits->owner = (uint32_t) (stretch->routine - survey->object->routines.items) + 1;
}

static void note_address(struct stretch *stretch, uint64_t address)
{
    struct tim_survey *survey = stretch->survey;
    const struct tim_routine *other =
        tim_survey_mark(survey, address) ? tim_object_routine(survey->object, address) : NULL;
    if (other && other->address == address) {
        tim_traits_of(survey, other)->is_referred_to = true;
        add_edge(stretch, other, TIM_EDGE_POINTER);
    } else {
        stretch->traits->takes_own_label |= is_inside(stretch->routine, address);
        survey->lacks_memory |=
            !TIM_LIST_ADD(survey->data, (struct tim_datum){ address, stretch->routine });
    }
}

static void note_operands(struct stretch *stretch, const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (instruction->base == TIM_RIP && decoded->mnemonic == ZYDIS_MNEMONIC_LEA)
        note_address(stretch, instruction->target);
    else if (instruction->base == TIM_RIP) /* code that reads code must find it unchanged */
        tim_survey_mark(stretch->survey, instruction->target);
    if (stretch->survey->file->is_position_independent)
        return;
    if (decoded->raw.imm[0].size >= 32 && !instruction->is_direct &&
        (decoded->mnemonic == ZYDIS_MNEMONIC_MOV || decoded->mnemonic == ZYDIS_MNEMONIC_PUSH))
        note_address(stretch, decoded->raw.imm[0].value.u);
    if (instruction->has_memory && instruction->base == TIM_NO_REGISTER && instruction->has_index)
        note_address(stretch, (uint64_t) instruction->displacement);
}

static bool touches_return_address(const struct tim_instruction *instruction,
                                   struct tim_frame frame)
{
    int base = frame.base == TIM_DWARF_RSP   ? TIM_RSP
               : frame.base == TIM_DWARF_RBP ? TIM_RBP
                                             : TIM_NO_REGISTER;
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_POP && base == TIM_RSP && frame.offset == 8)
        return true;
    /* A locked `or` of nothing into the top of the stack is GCC's memory fence. */
    return base != TIM_NO_REGISTER && instruction->base == base && !instruction->has_index &&
           instruction->displacement == frame.offset - 8 &&
           instruction->decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX &&
           instruction->decoded.mnemonic != ZYDIS_MNEMONIC_LEA &&
           instruction->code[0] != PREFIX_LOCK;
}

/* The recorder calls a function in its caller's place: with another return address, other flags,
 * and a pointer of its own in rbx. */
static void note_conventions(struct stretch *stretch, const struct tim_instruction *instruction)
{
    struct tim_traits *traits = stretch->traits;
    tim_frame_advance(&stretch->cursor, instruction->address);
    if (touches_return_address(instruction, stretch->cursor.frame))
        note_hazard(traits, "it uses its own return address");
    if ((stretch->cursor.frame.base == TIM_DWARF_RSP && tim_loads_stack_pointer(instruction)) ||
        tim_shifts_stack_pointer(instruction))
        note_hazard(traits, "it switches stacks");
    if (instruction->flow == TIM_RETURNS && instruction->decoded.opcode != 0xc3)
        note_hazard(traits, "it does not return in the standard way");
    if (instruction->address == stretch->routine->address + stretch->routine->lead &&
        !stretch->routine->is_part && tim_reads_flags(instruction))
        note_hazard(traits, "it takes an argument in the flags");
    /* A store after another use may only be a spill, as in OpenSSL's big-number helpers. */
    if (!traits->mentions_rbx) {
        traits->saves_rbx = tim_saves_rbx(instruction);
        traits->mentions_rbx = tim_mentions_rbx(instruction);
    }
    traits->uses_red_zone |= instruction->base == TIM_RSP && instruction->displacement < 0;
    stretch->survey->splits_stacks |=
        instruction->code[0] == PREFIX_FS && instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CMP &&
        instruction->has_memory && instruction->base == TIM_NO_REGISTER &&
        instruction->displacement == SPLIT_STACK_LIMIT;
}

static void note_instruction(struct stretch *stretch, const struct tim_instruction *instruction)
{
    /* After a call that never returns comes code that is reached from elsewhere. */
    if (stretch->just_called && tim_reads_flags(instruction) &&
        !tim_survey_is_target(stretch->survey, instruction->address))
        note_hazard(stretch->just_called, "it returns a result in the flags");
    stretch->just_called = NULL;
    if (instruction->is_direct) {
        note_transfer(stretch, instruction);
    } else {
        stretch->traits->has_indirect_jump |= instruction->flow == TIM_JUMPS;
        stretch->traits->can_return |=
            instruction->flow == TIM_JUMPS || instruction->flow == TIM_RETURNS;
        note_operands(stretch, instruction);
    }
    if (stretch->routine)
        note_conventions(stretch, instruction);
}

/* Without an unwind entry, all that is known is what the usual first instructions do. */
static void guess_frame(struct stretch *stretch, const struct tim_instruction *instruction)
{
    static const uint8_t sets_frame_pointer[] = { 0x48, 0x89, 0xe5 };
    struct tim_frame *frame = &stretch->cursor.frame;
    if (frame->base != TIM_DWARF_RSP)
        return;
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH)
        frame->offset += 8;
    else if (instruction->decoded.length == sizeof sets_frame_pointer &&
             __builtin_memcmp(instruction->code, sets_frame_pointer, sizeof sets_frame_pointer) ==
                 0)
        frame->base = TIM_DWARF_RBP;
    else if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_SUB ||
             instruction->decoded.mnemonic == ZYDIS_MNEMONIC_ADD ||
             instruction->decoded.mnemonic == ZYDIS_MNEMONIC_POP)
        frame->base = TIM_DWARF_UNKNOWN;
}

static void read_code(struct tim_survey *survey, const struct tim_section *section,
                      uint64_t address, uint64_t end, const struct tim_routine *routine,
                      const struct tim_section *eh_frame)
{
    struct tim_traits nobodys = { 0 };
    struct stretch stretch = { survey, routine, routine ? tim_traits_of(survey, routine) : &nobodys,
                               .cursor.frame = { TIM_DWARF_RSP, 8 } };
    struct tim_unwind_entry entry;
    bool has_entry =
        routine && routine->unwind && tim_unwind_read(eh_frame, routine->unwind, &entry);
    if (has_entry)
        tim_frame_start(&stretch.cursor, &entry);
    while (address < end) {
        struct tim_instruction instruction;
        if (!tim_decode(section->bytes + (address - section->address), end - address, address,
                        &instruction)) {
            stretch.traits->is_undecodable = true;
            address++;
            continue;
        }
        note_instruction(&stretch, &instruction);
        if (!has_entry)
            guess_frame(&stretch, &instruction);
        address = instruction.end;
    }
}

static void read_section(struct tim_survey *survey, const struct tim_section *section)
{
    const struct tim_section *eh_frame = tim_file_section(survey->file, ".eh_frame");
    uint64_t reached = section->address;
    for (size_t i = 0; i < survey->object->routines.count; i++) {
        const struct tim_routine *routine = &survey->object->routines.items[i];
        if (!tim_section_holds(section, routine->address))
            continue;
        uint64_t end = routine->address + routine->size;
        read_code(survey, section, reached, routine->address, NULL, NULL);
        read_code(survey, section, routine->address, end, routine, eh_frame);
        reached = end > reached ? end : reached;
    }
    read_code(survey, section, reached, section->address + section->size, NULL, NULL);
}

bool tim_survey_make(struct tim_survey *survey, struct tim_object *object,
                     const struct tim_file *file, const tim_symbols *symbols)
{
    uint64_t start = UINT64_MAX, end = 0;
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct tim_section *section = &file->sections.items[i];
        if (section->flags & SHF_EXECINSTR) {
            start = section->address < start ? section->address : start;
            end = section->address + section->size > end ? section->address + section->size : end;
        }
    }
    *survey = (struct tim_survey){ object, file, start, .size = end > start ? end - start : 0 };
    survey->targets = calloc(survey->size / 8 + 1, 1);
    survey->traits = calloc(object->routines.count + 1, sizeof *survey->traits);
    if (!survey->targets || !survey->traits)
        return false;
    for (size_t i = 0; i < symbols->count; i++)
        tim_survey_mark(survey, symbols->items[i].address);
    tim_decode_prepare();
    for (size_t i = 0; i < file->sections.count; i++)
        if (file->sections.items[i].flags & SHF_EXECINSTR)
            read_section(survey, &file->sections.items[i]);
    tim_survey_data(survey);
    return !survey->lacks_memory;
}

void tim_survey_free(struct tim_survey *survey)
{
    free(survey->targets);
    free(survey->traits);
    free(survey->edges.items);
    free(survey->data.items);
}
