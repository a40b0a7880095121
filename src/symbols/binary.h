/* One ELF file: whether it is the one that a process loaded, and where its functions are.
 * Addresses are the file's own. */
#ifndef TIM_SYMBOLS_BINARY_H
#define TIM_SYMBOLS_BINARY_H

#include "base/arena.h"
#include "profile/format.h"
#include "symbols/libdw.h"
#include "symbols/ranges.h"

struct tim_symbol {
    struct tim_range range;
    const char *name;
    bool is_local;
};

struct tim_binary {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias; /* what the session adds to the file's addresses */
    bool is_dynamic;
    TIM_ARRAY(struct tim_symbol) symbols;
    TIM_ARRAY(struct tim_range) linkage_tables;
    uint64_t frame_index;       /* where .eh_frame_hdr is */
    const int32_t *frame_table; /* its pairs, of which the first is a function's start */
    size_t frame_count;
};

/* NULL, or why the file cannot be used, to follow its path. Close it either way. */
const char *tim_binary_open(struct tim_binary *binary, const struct tim_module_record *record);
void tim_binary_close(struct tim_binary *binary);

/* NULL if no symbol covers the address. */
const char *tim_binary_symbol(const struct tim_binary *binary, uint64_t address);
/* By the unwind tables. The address itself if they do not cover it. */
uint64_t tim_binary_function_start(const struct tim_binary *binary, uint64_t address);
bool tim_binary_is_in_linkage_table(const struct tim_binary *binary, uint64_t address);

#endif
