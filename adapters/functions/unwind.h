/* What an object's unwind tables say of its code. No offset or count in them is trusted. */
#ifndef TIM_FUNCTIONS_UNWIND_H
#define TIM_FUNCTIONS_UNWIND_H

#include "file.h"

#define TIM_DWARF_RBP 6
#define TIM_DWARF_RSP 7
#define TIM_DWARF_UNKNOWN (-1)

struct tim_reader {
    const struct tim_section *section;
    const uint8_t *at;
    const uint8_t *end;
    bool has_failed;
};

struct tim_unwind_entry {
    const void *place;
    uint64_t address;
    uint64_t size;
    uint64_t handlers; /* the address of its table of landing pads, or 0 */
    bool is_signal_frame;
    uint64_t code_factor;
    int64_t data_factor;
    struct tim_reader common_rules;
    struct tim_reader rules;
};

/* Start with a zeroed entry. False at the end. */
bool tim_unwind_next(const struct tim_section *eh_frame, struct tim_unwind_entry *entry);
bool tim_unwind_read(const struct tim_section *eh_frame, const void *place,
                     struct tim_unwind_entry *entry);
/* False if the table is not understood. */
bool tim_unwind_landing_pads(const struct tim_file *file, const struct tim_unwind_entry *entry,
                             void (*visit)(uint64_t address, void *context), void *context);

/* The caller's stack pointer is `base` plus `offset`; the return address lies just below that. */
struct tim_frame {
    int base;
    int64_t offset;
};

/* Follows the frame through a function. */
struct tim_frame_cursor {
    struct tim_unwind_entry entry;
    uint64_t next_address;
    struct tim_frame frame;
    struct tim_frame remembered[8];
    size_t depth;
    bool has_saved_registers; /* or keeps its return address in an unusual place */
};

void tim_frame_start(struct tim_frame_cursor *cursor, const struct tim_unwind_entry *entry);
/* Addresses must not decrease. */
void tim_frame_advance(struct tim_frame_cursor *cursor, uint64_t address);
/* Whether the code begins with nothing on the stack but a return address. */
bool tim_unwind_starts_as_called(const struct tim_unwind_entry *entry);

#endif
