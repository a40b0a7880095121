/* The file of a loaded object, open for as long as its functions are being examined. Only libelf is
 * used: libdw would bring two more compression libraries into the program. */
#ifndef TIM_FUNCTIONS_FILE_H
#define TIM_FUNCTIONS_FILE_H

#include <gelf.h>

#include "object.h"

struct tim_section {
    uint64_t address;
    uint64_t size;
    const uint8_t *bytes;
    const char *name;
    uint64_t flags;
    uint32_t type;
};

struct tim_file {
    Elf *elf;
    Elf *debug; /* the separate file with the symbols, or NULL */
    bool is_position_independent;
    TIM_LIST(struct tim_section) sections; /* those that are loaded from the file */
};

/* Returns NULL, or why it cannot. Close it either way. */
const char *tim_file_open(struct tim_file *file, const struct tim_object *object,
                          const struct dl_phdr_info *loaded);
void tim_file_close(struct tim_file *file);

/* NULL if there is none. */
const struct tim_section *tim_file_section(const struct tim_file *file, const char *name);
const struct tim_section *tim_file_section_at(const struct tim_file *file, uint64_t address);

static inline bool tim_section_holds(const struct tim_section *section, uint64_t address)
{
    return address - section->address < section->size;
}

/* The name of the dynamic symbol with this number if another object must define it, else "".
 * NULL past the last. */
const char *tim_file_import(const struct tim_file *file, size_t number);

/* Calls `visit` for each of the loader's relocations. */
void tim_file_relocations(const struct tim_file *file,
                          void (*visit)(const Elf64_Rela *relocation, void *context),
                          void *context);

#endif
