/* What a binary's DWARF says of an address: its line, and the functions inlined there. */
#ifndef TIM_SYMBOLS_DEBUG_INFO_H
#define TIM_SYMBOLS_DEBUG_INFO_H

#include "base/map.h"
#include "profile/addresses.h"
#include "symbols/binary.h"

#define TIM_MOST_INLINED_FRAMES 256

struct tim_debug_range {
    struct tim_range range;
    Dwarf_Die entry;
};

typedef TIM_ARRAY(struct tim_debug_range) tim_debug_ranges;

struct tim_debug_info {
    struct tim_profile *profile;
    const struct tim_binary *binary;
    Dwarf_Addr shift; /* from the binary's addresses to those of its debug file */
    tim_debug_ranges units;
    /* Of the unit last asked about, so addresses are best taken in order. */
    const void *indexed_unit;
    tim_debug_ranges functions;
    struct tim_map known_names; /* places in `names`, from 1, by where the entry is */
    TIM_ARRAY(const struct tim_label *) names;
    bool lacks_memory;
};

/* A binary without debug information is one that covers no address. */
void tim_debug_info_open(struct tim_debug_info *info, struct tim_profile *profile,
                         const struct tim_binary *binary);
void tim_debug_info_close(struct tim_debug_info *info);

/* Fills the frames, outermost first, and returns how many: at least one. The first one's function
 * is NULL unless its name here is better than its symbol, which may be NULL. */
uint32_t tim_debug_info_frames(struct tim_debug_info *info, uint64_t address, const char *symbol,
                               struct tim_source_frame frames[TIM_MOST_INLINED_FRAMES]);

#endif
