/* Finds an object's functions: in its symbol table or that of its debug file, and else among its
 * dynamic symbols and in its unwind table. */
#ifndef TIM_FUNCTIONS_SYMBOLS_H
#define TIM_FUNCTIONS_SYMBOLS_H

#include "file.h"

struct tim_symbol {
    uint64_t address;
    uint64_t size;
    const char *name;   /* while the file is open; NULL for an entry of the unwind table */
    const void *unwind; /* of such an entry */
    uint8_t type;
    uint8_t binding;
};

/* Every symbol in code, aliases and plain labels too, by address. Free the items. */
typedef TIM_LIST(struct tim_symbol) tim_symbols;

/* Fills in `symbols` and the object's routines, which outlast the file. False without memory. */
bool tim_symbols_read(struct tim_object *object, const struct tim_file *file, tim_symbols *symbols);

static inline bool tim_symbol_is_function(const struct tim_symbol *symbol)
{
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

#endif
