#include "proof.h"

#include <string.h>

#include "decode.h"
#include "hazards.h"
#include "move.h"
#include "pads.h"
#include "survey.h"

#define INT3 0xcc

static const char reason_rbx[] = "it uses rbx against the standard convention";

/* Without a name, a function can only be told from a .cold part by how it is reached. */
static void judge_nameless(struct tim_routine *routine, const struct tim_traits *traits)
{
    if (routine->has_symbol || traits->is_called)
        return;
    routine->is_part |= traits->is_branched_to || traits->jumps_into_another;
    if (routine->is_part || !traits->is_referred_to || traits->uses_red_zone)
        tim_decline(routine, "it has no symbol, and nothing shows that it is called");
}

static bool is_unsaving(const struct tim_routine *routine, const struct tim_traits *traits)
{
    return traits->mentions_rbx && !traits->saves_rbx && !routine->is_part;
}

/* Returns whether it has changed anything. */
static bool follow_edge(struct tim_survey *survey, struct tim_edge edge)
{
    struct tim_routine *from = &survey->object->routines.items[edge.from];
    struct tim_routine *to = &survey->object->routines.items[edge.to];
    struct tim_traits *caller = &survey->traits[edge.from];
    const struct tim_traits *callee = &survey->traits[edge.to];
    if (from->is_runtime && !to->is_runtime) {
        tim_decline(to, tim_reason_runtime);
        return to->is_runtime = true;
    }
    if (edge.kind == TIM_EDGE_POINTER)
        return false;
    if (edge.kind != TIM_EDGE_CALL && callee->hazard && !caller->hazard)
        return (caller->hazard = callee->hazard);
    /* What a function leaves in rbx, its callee may take as an argument. */
    if (is_unsaving(to, callee) && callee->can_return && !caller->mentions_rbx)
        return caller->mentions_rbx = true;
    return false;
}

static void follow_edges(struct tim_survey *survey)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < survey->edges.count; i++) {
            has_changed |= follow_edge(survey, survey->edges.items[i]);
            has_changed |= follow_edge(survey, survey->edges.items[survey->edges.count - 1 - i]);
        }
    }
    for (size_t i = 0; i < survey->edges.count; i++) {
        struct tim_edge edge = survey->edges.items[i];
        const struct tim_routine *routines = survey->object->routines.items;
        if (edge.kind == TIM_EDGE_JUMP && routines[edge.from].is_part &&
            survey->traits[edge.from].owner == edge.to + 1)
            survey->traits[edge.to].loops_to_entry = true;
        if (edge.kind != TIM_EDGE_CALL && edge.kind != TIM_EDGE_POINTER &&
            routines[edge.to].is_part)
            survey->traits[edge.from].is_undecodable |= survey->traits[edge.to].is_undecodable;
    }
}

static bool is_padding(const uint8_t *code, size_t needed, size_t available)
{
    size_t at = 0;
    for (size_t length = 1; at < needed && at < available && length; at += length)
        length = code[at] == INT3 ? 1 : tim_nop_length(code + at, available - at);
    return at >= needed;
}

static bool builds_frame(const struct tim_instruction *instruction)
{
    const uint8_t *code = instruction->code;
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH ||
           (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_SUB &&
            instruction->decoded.length > 3 && code[0] == 0x48 && code[2] == 0xec);
}

static const char *plan_move(const struct tim_survey *survey, struct tim_routine *routine)
{
    static const uint8_t usual_start[] = { 0x55, 0x48, 0x89, 0xe5 };

    const struct tim_traits *traits = tim_traits_of(survey, routine);
    uint64_t site = routine->address + routine->lead;
    const struct tim_section *section = tim_file_section_at(survey->file, routine->address);
    const uint8_t *code = section->bytes + (site - section->address);
    size_t available = section->address + section->size - site;
    size_t size = routine->size > routine->lead ? routine->size - routine->lead : 0;
    if (!routine->unwind &&
        (size < sizeof usual_start || memcmp(code, usual_start, sizeof usual_start) != 0))
        return "it has no unwind entry to say how it is entered";

    struct tim_instruction last = { 0 };
    size_t span = 0, count = 0;
    for (; span < TIM_JUMP_SIZE && !tim_never_goes_on(&last);
         span += last.decoded.length, count++) {
        if (last.flow == TIM_CALLS)
            return "a call would return into the jump";
        if (!tim_decode(code + span, size - span, site + span, &last))
            return "it is too short for a jump";
        if (!tim_can_move(&last))
            return "one of its first instructions cannot be moved";
    }
    if (span < TIM_JUMP_SIZE && !is_padding(code + span, TIM_JUMP_SIZE - span, available - span))
        return "it is too short for a jump";
    /* Labels as values may be kept as distances from one another, which nothing identifies. No
     * such label lies where the frame is still being built. */
    if (traits->takes_own_label && traits->has_indirect_jump && count > 1 && !builds_frame(&last))
        return "it computes jumps from the addresses of its labels";
    routine->mechanism = TIM_BY_MOVING;
    routine->span = (uint8_t) span;
    routine->is_one_instruction = count == 1;
    return NULL;
}

static const char *judge(const struct tim_survey *survey, struct tim_routine *routine)
{
    const struct tim_traits *traits = tim_traits_of(survey, routine);
    if (!routine->size)
        return "its symbol has no size";
    if (traits->is_undecodable)
        return "it holds data, or instructions that are not known";
    if (traits->hazard)
        return traits->hazard;
    if (is_unsaving(routine, traits) && routine->mechanism == TIM_BY_NOTHING)
        return reason_rbx;
    if (traits->loops_to_entry && routine->mechanism == TIM_BY_NOTHING)
        return "a loop leads back to its entry, and would count as calls";
    const char *reason = routine->mechanism == TIM_BY_NOTHING ? plan_move(survey, routine) : NULL;
    for (size_t at = 1; !reason && at < (size_t) routine->lead + TIM_JUMP_SIZE; at++)
        if (tim_survey_is_target(survey, routine->address + at))
            reason = "a jump leads into its first instructions";
    return reason;
}

void tim_prove(struct tim_object *object, const struct tim_file *file, const tim_symbols *symbols)
{
    struct tim_survey survey;
    if (!tim_survey_make(&survey, object, file, symbols)) {
        object->declined = "there is not enough memory";
    } else if (survey.splits_stacks) {
        object->declined = "it was compiled with -fsplit-stack";
    } else {
        struct tim_routine *routines = object->routines.items;
        for (size_t i = 0; i < object->routines.count; i++)
            judge_nameless(&routines[i], &survey.traits[i]);
        follow_edges(&survey);
        for (size_t i = 0; i < object->routines.count; i++)
            if (tim_is_wanted(&routines[i]))
                routines[i].declined = judge(&survey, &routines[i]);
    }
    tim_survey_free(&survey);
}
