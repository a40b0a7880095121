/* In place of the files that need Zydis. Sleds and pads are then taken on the compiler's word. */
#include "build_options.h"
#include "hook_sites.h"
#include "move.h"
#include "proof.h"
#include "shape.h"

void tim_prove(struct tim_object *object, const struct tim_file *file, const tim_symbols *symbols)
{
    (void) file, (void) symbols;
    static const char reason[] = TIM_USE_DYNINST_REASON;
    bool has_room = false;
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        has_room |= routine->mechanism != TIM_BY_NOTHING;
        if (routine->mechanism == TIM_BY_NOTHING)
            tim_decline(routine, reason);
    }
    if (!has_room)
        object->declined = reason;
}

bool tim_move(const uint8_t *code, size_t span, uintptr_t origin, uint8_t moved[TIM_MOVED_SIZE])
{
    (void) code, (void) span, (void) origin, (void) moved;
    return false;
}

void tim_hook_sites_find(struct tim_object *object, const struct tim_file *file,
                         const tim_symbols *symbols)
{
    (void) object, (void) file, (void) symbols;
}

struct tim_shape tim_shape_of(const struct tim_file *file, const struct tim_routine *routine)
{
    (void) file, (void) routine;
    return (struct tim_shape){ 0 };
}
