/* The dynamic section of a loaded object. Its pointers are valid for as long as the object is. */
#ifndef TIM_OS_ELF_H
#define TIM_OS_ELF_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef ElfW(Phdr) tim_elf_segment;
typedef ElfW(Sym) tim_elf_symbol;
typedef ElfW(Rela) tim_elf_relocation;

struct tim_elf_relocations {
    tim_elf_relocation *items;
    size_t count;
};

struct tim_elf {
    uintptr_t base;
    const tim_elf_segment *segments;
    int segment_count;
    const char *path;   /* empty for the program */
    const char *soname; /* empty if it has none */
    const tim_elf_symbol *symbols;
    const char *names;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
    struct tim_elf_relocations of_data; /* without the leading ones that name no symbol */
    struct tim_elf_relocations of_calls;
    const unsigned char *finalizer; /* may be NULL */
};

/* Empty for the program. */
const char *tim_elf_path(const struct dl_phdr_info *info);
void tim_elf_read(struct tim_elf *object, const struct dl_phdr_info *info);
/* Reads the object that holds this address. Enters the dynamic loader. */
bool tim_elf_find(const void *address, struct tim_elf *object);

/* The loaded segment that holds this address, or NULL. */
const tim_elf_segment *tim_elf_segment_at(const struct tim_elf *object, const void *address);
/* Whether all of `part` can be read. The loader ignores some parts, so a program runs with wrong
 * ones. */
static inline bool tim_elf_is_loaded(const tim_elf_segment *segments, int count,
                                     const tim_elf_segment *part)
{
    for (const tim_elf_segment *load = segments; load < segments + count; load++) {
        uintptr_t offset = part->p_vaddr - load->p_vaddr;
        if (load->p_type == PT_LOAD && load->p_flags & PF_R && offset <= load->p_memsz &&
            part->p_memsz <= load->p_memsz - offset)
            return true;
    }
    return false;
}

/* Visits the versions that the object defines of a name: start with NULL and call until NULL. */
const tim_elf_symbol *tim_elf_definition(const struct tim_elf *object, const char *name,
                                         const tim_elf_symbol *previous);

static inline bool tim_elf_is_function(const tim_elf_symbol *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
           ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* Keeps one page of an object writable at a time. All zero is closed. */
struct tim_elf_window {
    char *page;
    int protection; /* to put back, or 0 if the page was writable anyway */
};

bool tim_elf_window_open(struct tim_elf_window *window, const struct tim_elf *object, void *word);
void tim_elf_window_close(struct tim_elf_window *window);

#endif
