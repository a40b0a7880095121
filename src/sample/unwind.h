/* Walking a stack by its unwind tables, so through code without frame pointers. Safe in a signal
 * handler, whatever it has interrupted: no malloc, no loader, no read that could fault. It needs
 * about 2 KB of stack. */
#ifndef TIM_SAMPLE_UNWIND_H
#define TIM_SAMPLE_UNWIND_H

#include "base/module.h"
#include "sample/cpu.h"

struct tim_unwinder {
    /* The current frame: an address inside the instruction that is running or calling, and its
     * module, or NULL. */
    uintptr_t address;
    struct tim_module *module;
    /* After the last frame: whether it was the thread's first, or the walk was cut short. */
    bool is_complete;

    uintptr_t values[TIM_DWARF_REGISTERS];
    uint32_t known;
    bool has_begun;
    bool is_interrupted; /* the current frame is not in a call */
    const unsigned char *copy;
    uintptr_t copy_start;
    size_t copy_size;
    struct tim_module_search search;
};

/* From the third argument of a signal handler, or from getcontext. */
void tim_unwind_from_context(struct tim_unwinder *unwinder, const void *context);
/* For another thread, of which no other register is known. `copy` holds its stack from `stack` up.
 * Where a frame is found by a register that was not saved, its size is inferred from its code. */
void tim_unwind_from_copy(struct tim_unwinder *unwinder, uintptr_t instruction, uintptr_t stack,
                          const void *copy, size_t size);

/* Moves to the innermost frame, and then outwards. False at the end. A damaged stack may have a
 * loop, so the caller sets a limit. */
bool tim_unwind_next(struct tim_unwinder *unwinder);

#endif
