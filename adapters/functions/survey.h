/* One pass over all of an object's code: where control can arrive, and what each function does. */
#ifndef TIM_FUNCTIONS_SURVEY_H
#define TIM_FUNCTIONS_SURVEY_H

#include "symbols.h"

struct tim_traits {
    const char *hazard; /* to a wrapper around it, or around what jumps to it; or NULL */
    uint32_t owner;     /* the last other function that jumps to it, plus one */
    bool is_undecodable;
    bool is_called;
    bool is_referred_to; /* by a pointer or a jump */
    bool is_branched_to; /* on a condition */
    bool jumps_into_another;
    bool loops_to_entry;
    bool can_return;
    bool uses_red_zone;
    bool saves_rbx;
    bool mentions_rbx;
    bool has_indirect_jump;
    bool may_use_tables; /* for such a jump in another part */
    bool takes_own_label;
};

enum tim_edge_kind {
    TIM_EDGE_CALL,
    TIM_EDGE_JUMP, /* to the entry */
    TIM_EDGE_JUMP_INSIDE,
    TIM_EDGE_POINTER,
};

/* Between functions, by their numbers. */
struct tim_edge {
    uint32_t from;
    uint32_t to;
    enum tim_edge_kind kind;
};

/* Constant data that code names: perhaps a jump table, or the end of one. */
struct tim_datum {
    uint64_t address;
    const struct tim_routine *user; /* may be NULL */
};

struct tim_survey {
    struct tim_object *object;
    const struct tim_file *file;
    uint64_t start; /* of all code */
    uint64_t size;
    uint8_t *targets;          /* a bit for each byte of it */
    struct tim_traits *traits; /* for each function */
    TIM_LIST(struct tim_edge) edges;
    TIM_LIST(struct tim_datum) data;
    bool lacks_memory;
    bool splits_stacks;
};

/* False without memory. Free it either way. */
bool tim_survey_make(struct tim_survey *survey, struct tim_object *object,
                     const struct tim_file *file, const tim_symbols *symbols);
void tim_survey_free(struct tim_survey *survey);
/* survey_data.c: the targets that jump tables, pointers and landing pads name. */
void tim_survey_data(struct tim_survey *survey);

static inline struct tim_traits *tim_traits_of(const struct tim_survey *survey,
                                               const struct tim_routine *routine)
{
    return &survey->traits[routine - survey->object->routines.items];
}

/* Returns whether the address is in the code. */
static inline bool tim_survey_mark(struct tim_survey *survey, uint64_t address)
{
    uint64_t offset = address - survey->start;
    if (offset < survey->size)
        survey->targets[offset / 8] |= (uint8_t) (1 << offset % 8);
    return offset < survey->size;
}

static inline bool tim_survey_is_target(const struct tim_survey *survey, uint64_t address)
{
    uint64_t offset = address - survey->start;
    return offset < survey->size && survey->targets[offset / 8] >> offset % 8 & 1;
}

#endif
