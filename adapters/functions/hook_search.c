/* Compilers merge the hooks of inlined functions that end alike, so one call may serve several.
 * A site counts only if its first argument is known: set since the last label, or copied from a
 * register that holds one address throughout the function. */
#include <string.h>

#include "decode.h"
#include "hook_sites.h"
#include "survey.h"

#define REGISTERS 16
#define RDI 7
#define KEPT_BY_CALLS (1 << TIM_RBX | 1 << TIM_RBP | 0xf << 12)
#define LONGEST_PLT_ENTRY 3
#define VARIES UINT64_MAX

struct search {
    struct tim_survey survey;
    TIM_LIST(uint64_t) slots; /* of the two hooks, in the global offset table */
    uint64_t throughout[REGISTERS];
    uint64_t now[REGISTERS]; /* 0 where nothing is known */
};

static void note_slot(const Elf64_Rela *relocation, void *context)
{
    struct search *search = context;
    const char *name = tim_file_import(search->survey.file, ELF64_R_SYM(relocation->r_info));
    if (name && (strcmp(name, "__cyg_profile_func_enter") == 0 ||
                 strcmp(name, "__cyg_profile_func_exit") == 0))
        (void) TIM_LIST_ADD(search->slots, relocation->r_offset);
}

static bool decode_at(const struct tim_file *file, uint64_t address,
                      struct tim_instruction *instruction)
{
    const struct tim_section *section = tim_file_section_at(file, address);
    return section && tim_decode(section->bytes + (address - section->address),
                                 section->address + section->size - address, address, instruction);
}

static bool leads_to_hook(const struct search *search, struct tim_instruction instruction)
{
    if (instruction.is_direct) {
        const struct tim_section *section =
            tim_file_section_at(search->survey.file, instruction.target);
        if (!section || !strstr(section->name, ".plt"))
            return false;
        instruction.end = instruction.target;
        int count = 0;
        do {
            if (count++ == LONGEST_PLT_ENTRY ||
                !decode_at(search->survey.file, instruction.end, &instruction))
                return false;
        } while (instruction.flow == TIM_GOES_ON);
    }
    for (size_t i = 0; instruction.base == TIM_RIP && i < search->slots.count; i++)
        if (search->slots.items[i] == instruction.target)
            return true;
    return false;
}

/* What the instruction puts into its register, or 0 if that is not known. */
static uint64_t value_of(const struct search *search, const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uintptr_t base = search->survey.object->base;
    bool is_move = decoded->mnemonic == ZYDIS_MNEMONIC_MOV && decoded->operand_width >= 32;
    if (instruction->base == TIM_RIP && decoded->mnemonic == ZYDIS_MNEMONIC_LEA)
        return base + instruction->target;
    if (is_move && decoded->raw.imm[0].size)
        return decoded->raw.imm[0].value.u;
    if (!is_move || decoded->operand_width != 64)
        return 0;
    if (instruction->base == TIM_RIP) {
        const struct tim_section *section =
            tim_file_section_at(search->survey.file, instruction->target);
        return section && strcmp(section->name, ".got") == 0 && instruction->target % 8 == 0
                   ? *(const uint64_t *) (base + instruction->target)
                   : 0;
    }
    if (instruction->has_memory || (decoded->opcode != 0x89 && decoded->opcode != 0x8b))
        return 0;
    return search->now[decoded->opcode == 0x89 ? decoded->raw.modrm.reg + 8 * decoded->raw.rex.R
                                               : decoded->raw.modrm.rm + 8 * decoded->raw.rex.B];
}

static void add_site(struct search *search, const struct tim_instruction *instruction)
{
    struct tim_object *object = search->survey.object;
    /* The linker pads a call that it has made direct with a prefix; those lead to no table. */
    if (!search->now[RDI] || instruction->decoded.raw.prefix_count ||
        instruction->decoded.length < TIM_JUMP_SIZE || !leads_to_hook(search, *instruction))
        return;
    struct tim_hook_site site = { search->now[RDI],
                                  (uint8_t *) (object->base + instruction->address),
                                  .is_jump = instruction->flow == TIM_JUMPS };
    memcpy(site.original, instruction->code, sizeof site.original);
    (void) TIM_LIST_ADD(object->hook_sites, site);
}

/* The first pass finds what registers hold throughout, and the second the sites. */
static void follow(struct search *search, const struct tim_routine *routine, bool is_second_pass)
{
    struct tim_instruction instruction = { .end = routine->address };
    while (instruction.end < routine->address + routine->size &&
           decode_at(search->survey.file, instruction.end, &instruction)) {
        if (tim_survey_is_target(&search->survey, instruction.address))
            for (int i = 0; i < REGISTERS; i++)
                search->now[i] =
                    is_second_pass && KEPT_BY_CALLS >> i & 1 && search->throughout[i] != VARIES
                        ? search->throughout[i]
                        : 0;
        if (is_second_pass && (instruction.flow == TIM_CALLS || instruction.flow == TIM_JUMPS))
            add_site(search, &instruction);
        uint64_t value = value_of(search, &instruction);
        unsigned written = tim_written_registers(&instruction);
        for (int i = 0; i < REGISTERS; i++) {
            if (instruction.flow == TIM_CALLS && !(KEPT_BY_CALLS >> i & 1))
                search->now[i] = 0;
            if (!(written >> i & 1))
                continue;
            search->now[i] = value;
            uint64_t *throughout = &search->throughout[i];
            if (!is_second_pass && instruction.decoded.mnemonic != ZYDIS_MNEMONIC_POP &&
                instruction.decoded.mnemonic != ZYDIS_MNEMONIC_LEAVE)
                *throughout = value && (!*throughout || *throughout == value) ? value : VARIES;
        }
    }
}

void tim_hook_sites_find(struct tim_object *object, const struct tim_file *file,
                         const tim_symbols *symbols)
{
    struct search search = { 0 };
    if (tim_survey_make(&search.survey, object, file, symbols)) {
        tim_file_relocations(file, note_slot, &search);
        for (size_t i = 0; i < object->routines.count; i++) {
            const struct tim_routine *routine = &object->routines.items[i];
            if (search.survey.traits[i].is_undecodable)
                continue;
            /* A part gets its registers from elsewhere. */
            memset(search.throughout, routine->is_part ? 0xff : 0, sizeof search.throughout);
            follow(&search, routine, false);
            follow(&search, routine, true);
        }
        TIM_LIST_SORT(object->hook_sites, tim_compare_addresses);
    }
    tim_survey_free(&search.survey);
    free(search.slots.items);
}
