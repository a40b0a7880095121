#include "move.h"

#include <string.h>

#include "decode.h"

#define MODRM_OPERATION 0x38 /* of opcode ff, whether it calls or jumps */
#define MODRM_JUMP 0x20

struct output {
    uint8_t *at;
    uint8_t *end;
    bool has_failed;
};

static uint8_t *put(struct output *out, const void *bytes, size_t size)
{
    uint8_t *place = out->at;
    if (size > (size_t) (out->end - place)) {
        out->has_failed = true;
        return NULL;
    }
    out->at = mempcpy(place, bytes, size);
    return place;
}

/* For a field of the instruction that was put last. */
static void aim(struct output *out, uint8_t *field, uint64_t target)
{
    int64_t distance = (int64_t) (target - (uintptr_t) out->at);
    int32_t narrow = (int32_t) distance;
    out->has_failed |= narrow != distance;
    memcpy(field, &narrow, sizeof narrow);
}

static void put_aimed(struct output *out, const void *opcode, size_t size, uint64_t target)
{
    put(out, opcode, size);
    uint8_t *field = put(out, &(int32_t){ 0 }, sizeof(int32_t));
    if (field)
        aim(out, field, target);
}

static bool is_plain_branch(const struct tim_instruction *instruction)
{
    return instruction->decoded.opcode >> 4 == 7 || instruction->decoded.opcode >> 4 == 8;
}

bool tim_can_move(const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (instruction->base == TIM_RIP && decoded->address_width != 64)
        return false;
    if (instruction->flow == TIM_BRANCHES)
        return is_plain_branch(instruction);
    if (instruction->flow == TIM_CALLS && !instruction->is_direct)
        return decoded->raw.modrm.reg == 2 && instruction->base != TIM_RSP &&
               (instruction->has_memory || decoded->raw.modrm.rm != TIM_RSP || decoded->raw.rex.B);
    return decoded->mnemonic != ZYDIS_MNEMONIC_SYSCALL &&
           decoded->mnemonic != ZYDIS_MNEMONIC_INT3 && decoded->mnemonic != ZYDIS_MNEMONIC_INT;
}

static void move_one(struct output *out, const struct tim_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    /* A call pushes the original return address, for which the unwind tables were made. */
    if (instruction->flow == TIM_CALLS) {
        out->end -= sizeof instruction->end;
        out->has_failed |= out->end < out->at;
        if (out->has_failed)
            return;
        memcpy(out->end, &instruction->end, sizeof instruction->end);
        put_aimed(out, "\xff\x35", 2, (uintptr_t) out->end);
    }
    if (instruction->flow == TIM_BRANCHES) {
        put_aimed(out, (uint8_t[]){ 0x0f, 0x80 | (decoded->opcode & 0x0f) }, 2,
                  instruction->target);
    } else if (instruction->is_direct) {
        put_aimed(out, "\xe9", 1, instruction->target);
    } else {
        uint8_t *copy = put(out, instruction->code, decoded->length);
        if (copy && instruction->base == TIM_RIP)
            aim(out, copy + decoded->raw.disp.offset, instruction->target);
        if (copy && instruction->flow == TIM_CALLS) {
            uint8_t *modrm = copy + decoded->raw.modrm.offset;
            *modrm = (*modrm & ~MODRM_OPERATION) | MODRM_JUMP;
        }
    }
}

bool tim_move(const uint8_t *code, size_t span, uintptr_t origin, uint8_t moved[TIM_MOVED_SIZE])
{
    struct output out = { moved, moved + TIM_MOVED_SIZE, false };
    struct tim_instruction instruction = { 0 };
    for (size_t at = 0; at < span; at += instruction.decoded.length) {
        if (!tim_decode(code + at, span - at, origin + at, &instruction))
            return false;
        move_one(&out, &instruction);
    }
    if (!tim_never_goes_on(&instruction) && instruction.flow != TIM_CALLS)
        put_aimed(&out, "\xe9", 1, origin + span);
    return !out.has_failed;
}
