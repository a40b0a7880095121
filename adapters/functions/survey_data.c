/* Data that leads into code. Whatever looks like it counts: a mistake only declines a function. */
#include <string.h>

#include "survey.h"
#include "unwind.h"

/* A table of distances from its own start, or of addresses, goes on until an entry leads out of
 * the code. It also ends where the next thing that code names begins. */
static void read_table(struct tim_survey *survey, const struct tim_datum *table, uint64_t end,
                       size_t entry_size)
{
    const struct tim_section *section = tim_file_section_at(survey->file, table->address);
    for (uint64_t at = table->address;
         section && at < end && tim_section_holds(section, at + entry_size - 1); at += entry_size) {
        uint64_t target = 0;
        memcpy(&target, section->bytes + (at - section->address), entry_size);
        if (entry_size == sizeof(int32_t))
            target = table->address + (uint64_t) (int32_t) target;
        if (!tim_survey_mark(survey, target))
            return;
        if (table->user && target == table->user->address)
            tim_traits_of(survey, table->user)->loops_to_entry = true;
    }
}

static void read_tables(struct tim_survey *survey)
{
    /* A function may load the table's address for a jump in its .cold part, or the reverse. */
    for (size_t i = 0; i < survey->edges.count; i++) {
        struct tim_edge edge = survey->edges.items[i];
        if (edge.kind == TIM_EDGE_JUMP || edge.kind == TIM_EDGE_JUMP_INSIDE)
            survey->traits[edge.from].may_use_tables |= survey->traits[edge.to].has_indirect_jump;
    }
    TIM_LIST_SORT(survey->data, tim_compare_addresses);
    uint64_t end = UINT64_MAX;
    for (size_t i = survey->data.count; i-- > 0;) {
        const struct tim_datum *datum = &survey->data.items[i];
        if (i + 1 < survey->data.count && datum[1].address != datum->address)
            end = datum[1].address;
        if (datum->user && !tim_traits_of(survey, datum->user)->may_use_tables &&
            !tim_traits_of(survey, datum->user)->has_indirect_jump)
            continue;
        read_table(survey, datum, end, sizeof(int32_t));
        if (!survey->file->is_position_independent)
            read_table(survey, datum, end, sizeof(uint64_t));
    }
}

static void note_pointer(struct tim_survey *survey, uint64_t address)
{
    const struct tim_routine *routine =
        tim_survey_mark(survey, address) ? tim_object_routine(survey->object, address) : NULL;
    if (routine && routine->address == address)
        tim_traits_of(survey, routine)->is_referred_to = true;
}

static void note_relocation(const Elf64_Rela *relocation, void *survey)
{
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE)
        note_pointer(survey, (uint64_t) relocation->r_addend);
}

/* Packed relocations leave the addresses in place, as a program with a fixed address does. */
static void read_pointers(struct tim_survey *survey)
{
    const struct tim_file *file = survey->file;
    tim_file_relocations(file, note_relocation, survey);
    bool is_packed = tim_file_section(file, ".relr.dyn") != NULL;
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct tim_section *section = &file->sections.items[i];
        bool has_pointers = file->is_position_independent ? is_packed && section->flags & SHF_WRITE
                                                          : !(section->flags & SHF_EXECINSTR);
        uint64_t pointer;
        for (size_t at = -section->address % sizeof pointer;
             has_pointers && at + sizeof pointer <= section->size; at += sizeof pointer) {
            memcpy(&pointer, section->bytes + at, sizeof pointer);
            note_pointer(survey, pointer);
        }
    }
}

static void note_landing_pad(uint64_t address, void *survey)
{
    tim_survey_mark(survey, address);
}

static void read_landing_pads(struct tim_survey *survey)
{
    const struct tim_section *eh_frame = tim_file_section(survey->file, ".eh_frame");
    for (struct tim_unwind_entry entry = { 0 }; tim_unwind_next(eh_frame, &entry);) {
        if (!entry.handlers ||
            tim_unwind_landing_pads(survey->file, &entry, note_landing_pad, survey))
            continue;
        struct tim_routine *routine = tim_object_routine(survey->object, entry.address);
        if (routine)
            tim_decline(routine, "its table of exception handlers is not understood");
    }
}

void tim_survey_data(struct tim_survey *survey)
{
    read_tables(survey);
    read_pointers(survey);
    read_landing_pads(survey);
}
