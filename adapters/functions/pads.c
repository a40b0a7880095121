#include "pads.h"

#include <string.h>

#include "adapter.h"
#include "build_options.h"

#define SLED_SIZE 11
#define PAD_SECTION "__patchable_function_entries"
#define SLED_SECTION "xray_instr_map"

static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
static const uint8_t jump_over_sled[] = { 0xeb, SLED_SIZE - 2 };

/* An entry of xray_instr_map. From version 2, addresses count from their own fields. */
struct sled {
    uint64_t address;
    uint64_t function;
    uint8_t kind;
    uint8_t is_forced;
    uint8_t version;
    uint8_t unused[13];
};

enum {
    SLED_OF_ENTRY = 0,
    SLED_OF_ENTRY_WITH_ARGUMENTS = 3
};

size_t tim_nop_length(const uint8_t *code, size_t available)
{
    size_t at = 0;
    while (at < available && at < 10 && (code[at] == 0x66 || code[at] == 0x2e))
        at++;
    if (at < available && code[at] == 0x90)
        return at + 1;
    if (available - at < 3 || code[at] != 0x0f || code[at + 1] != 0x1f)
        return 0;
    uint8_t form = code[at + 2];
    size_t length = form == 0x00   ? 3
                    : form == 0x40 ? 4
                    : form == 0x44 ? 5
                    : form == 0x80 ? 7
                    : form == 0x84 ? 8
                                   : 0;
    return length && at + length <= available ? at + length : 0;
}

static const uint8_t *code_at(const struct tim_file *file, uint64_t address, size_t *available)
{
    const struct tim_section *section = tim_file_section_at(file, address);
    *available = section ? section->address + section->size - address : 0;
    return section ? section->bytes + (address - section->address) : NULL;
}

static void take_sled(struct tim_object *object, const struct tim_file *file, uint64_t address)
{
    size_t available;
    const uint8_t *code = code_at(file, address, &available);
    struct tim_routine *routine = tim_object_routine(object, address);
    if (routine && routine->address + routine->lead == address && available > SLED_SIZE &&
        memcmp(code, jump_over_sled, sizeof jump_over_sled) == 0) {
        routine->mechanism = TIM_BY_SLED;
        routine->span = SLED_SIZE;
        routine->is_one_instruction = true;
    }
}

/* With -fpatchable-function-entry=N,M the pad begins M bytes before its function. */
static void take_pad(struct tim_object *object, const struct tim_file *file, uint64_t address)
{
    size_t available, length, span = 0;
    const uint8_t *code = code_at(file, address, &available);
    struct tim_routine *routine = NULL;
    while (available && (!(routine = tim_object_routine(object, address)) ||
                         address > routine->address + routine->lead)) {
        if (!(length = tim_nop_length(code, available)))
            return;
        code += length, address += length, available -= length;
    }
    if (!available)
        return;
    size_t lead = routine->address + routine->lead - address;
    code += lead, available -= lead;
    while (span < TIM_JUMP_SIZE && (length = tim_nop_length(code + span, available - span)))
        span += length;
    if (span >= TIM_JUMP_SIZE) {
        routine->mechanism = TIM_BY_PAD;
        routine->span = (uint8_t) span;
        routine->is_one_instruction = tim_nop_length(code, available) == span;
    }
}

struct search {
    struct tim_object *object;
    const struct tim_file *file;
    const struct tim_section *pads;
};

static void take_relocated_pad(const Elf64_Rela *relocation, void *context)
{
    const struct search *search = context;
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE &&
        tim_section_holds(search->pads, relocation->r_offset))
        take_pad(search->object, search->file, (uint64_t) relocation->r_addend);
}

void tim_pads_find(struct tim_object *object, const struct tim_file *file)
{
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        size_t available;
        const uint8_t *code = code_at(file, routine->address, &available);
        if (available > sizeof endbr64 && memcmp(code, endbr64, sizeof endbr64) == 0)
            routine->lead = sizeof endbr64;
    }

    const struct tim_section *pads = tim_file_section(file, PAD_SECTION);
    for (size_t i = 0; pads && i < pads->size / sizeof(uint64_t); i++) {
        uint64_t address;
        memcpy(&address, pads->bytes + i * sizeof address, sizeof address);
        take_pad(object, file, address);
    }
    if (pads) /* some linkers leave the addresses to the loader */
        tim_file_relocations(file, take_relocated_pad, &(struct search){ object, file, pads });

    const struct tim_section *sleds = tim_file_section(file, SLED_SECTION);
    if (sleds && !TIM_USE_XRAY)
        tim_recorder->warn("XRay's sleds are not used: " TIM_USE_XRAY_REASON);
    struct sled sled;
    for (size_t at = 0; TIM_USE_XRAY && sleds && at + sizeof sled <= sleds->size;
         at += sizeof sled) {
        memcpy(&sled, sleds->bytes + at, sizeof sled);
        if (sled.kind == SLED_OF_ENTRY || sled.kind == SLED_OF_ENTRY_WITH_ARGUMENTS)
            take_sled(object, file, sled.address + (sled.version >= 2 ? sleds->address + at : 0));
    }
}

bool tim_pads_exist(const struct tim_file *file)
{
    return tim_file_section(file, PAD_SECTION) || tim_file_section(file, SLED_SECTION);
}
