#include "os/elf.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "os/compiler.h"
#include "os/libc.h"
#include "os/pages.h"
#include "os/syscall.h"

/* glibc adds the base to these entries where the section is writable; other loaders never do. */
static void *address_in(const struct tim_elf *object, const ElfW(Dyn) * entry)
{
    uintptr_t address = entry->d_un.d_ptr;
    return (void *) (tim_elf_segment_at(object, (void *) address) ? address
                                                                  : address + object->base);
}

static void read_dynamic_section(struct tim_elf *object, const ElfW(Dyn) * entry)
{
    size_t soname = 0;
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        switch (entry->d_tag) {
        case DT_SYMTAB:
            object->symbols = address_in(object, entry);
            break;
        case DT_STRTAB:
            object->names = address_in(object, entry);
            break;
        case DT_GNU_HASH:
            object->gnu_hash = address_in(object, entry);
            break;
        case DT_HASH:
            object->sysv_hash = address_in(object, entry);
            break;
        case DT_RELA:
            object->of_data.items = address_in(object, entry);
            break;
        case DT_JMPREL:
            object->of_calls.items = address_in(object, entry);
            break;
        case DT_RELASZ:
            object->of_data.count = entry->d_un.d_val / sizeof(ElfW(Rela));
            break;
        case DT_PLTRELSZ:
            object->of_calls.count = entry->d_un.d_val / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative = entry->d_un.d_val;
            break;
        case DT_SONAME:
            soname = entry->d_un.d_val;
            break;
        case DT_FINI:
            object->finalizer = (void *) (object->base + entry->d_un.d_ptr);
            break;
        default:
            break;
        }
    }
    if (object->names)
        object->soname = object->names + soname;
    if (relative && relative <= object->of_data.count) {
        object->of_data.items += relative;
        object->of_data.count -= relative;
    }
}

/* musl gives the program a name too. */
const char *tim_elf_path(const struct dl_phdr_info *info)
{
    bool is_program = !TIM_HAS_GLIBC && (uintptr_t) info->dlpi_phdr == getauxval(AT_PHDR);
    return info->dlpi_name && !is_program ? info->dlpi_name : "";
}

void tim_elf_read(struct tim_elf *object, const struct dl_phdr_info *info)
{
    *object = (struct tim_elf){ .base = info->dlpi_addr,
                                .segments = info->dlpi_phdr,
                                .segment_count = info->dlpi_phnum,
                                .path = tim_elf_path(info),
                                .soname = "" };
    for (int i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_DYNAMIC)
            read_dynamic_section(object, (void *) (object->base + object->segments[i].p_vaddr));
}

const tim_elf_segment *tim_elf_segment_at(const struct tim_elf *object, const void *address)
{
    for (int i = 0; i < object->segment_count; i++) {
        const tim_elf_segment *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t) address - (object->base + segment->p_vaddr) < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct search {
    const void *address;
    struct tim_elf *object;
};

static int read_if_it_holds(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void) size;
    struct search *search = argument;
    struct tim_elf outline = { .base = info->dlpi_addr,
                               .segments = info->dlpi_phdr,
                               .segment_count = info->dlpi_phnum };
    if (!tim_elf_segment_at(&outline, search->address))
        return 0;
    tim_elf_read(search->object, info);
    return 1;
}

bool tim_elf_find(const void *address, struct tim_elf *object)
{
    return dl_iterate_phdr(read_if_it_holds, &(struct search){ address, object }) != 0;
}

static bool defines(const struct tim_elf *object, size_t index, const char *name,
                    const tim_elf_symbol *previous)
{
    const tim_elf_symbol *symbol = &object->symbols[index];
    return (!previous || symbol > previous) && symbol->st_shndx != SHN_UNDEF &&
           strcmp(object->names + symbol->st_name, name) == 0;
}

const tim_elf_symbol *tim_elf_definition(const struct tim_elf *object, const char *name,
                                         const tim_elf_symbol *previous)
{
    const uint32_t *table = object->gnu_hash;
    if (!table) {
        for (size_t index = 1; object->sysv_hash && index < object->sysv_hash[1]; index++)
            if (defines(object, index, name, previous))
                return &object->symbols[index];
        return NULL;
    }
    uint32_t hash = 5381;
    for (const unsigned char *letter = (const unsigned char *) name; *letter; letter++)
        hash = hash * 33 + *letter;
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        if (defines(object, index, name, previous))
            return &object->symbols[index];
        if (buckets[bucket_count + index - first_hashed] & 1)
            break;
    }
    return NULL;
}

/* The program may have changed what the headers say, so the kernel is asked to add zero. */
static bool is_writable(void *word)
{
    uint32_t unwatched = 0;
    return TIM_SYSCALL(futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}

/* On aarch64 the relocations share pages with the code, which the loader may have guarded. */
static int protection_of_code(const struct tim_elf *object)
{
#if defined(PROT_BTI) && defined(HWCAP2_BTI) && defined(GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
    for (int i = 0; i < object->segment_count && getauxval(AT_HWCAP2) & HWCAP2_BTI; i++) {
        const tim_elf_segment *notes = &object->segments[i];
        const uint32_t *words = (const void *) (object->base + notes->p_vaddr);
        /* After the note's head, each property has a type, a size and a padded value. */
        for (size_t at = 4; notes->p_type == PT_GNU_PROPERTY && at + 4 <= notes->p_memsz / 4;
             at += 2 + TIM_ROUND_UP((size_t) words[at + 1], 8) / 4)
            if (words[at] == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
                words[at + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
                return PROT_EXEC | PROT_BTI;
    }
#endif
    (void) object;
    return PROT_EXEC;
}

bool tim_elf_window_open(struct tim_elf_window *window, const struct tim_elf *object, void *word)
{
    char *page = (char *) word - (uintptr_t) word % tim_page_size();
    if (page == window->page)
        return true;
    tim_elf_window_close(window);
    const tim_elf_segment *segment = tim_elf_segment_at(object, word);
    if (!segment)
        return false;
    if (!is_writable(word)) {
        int protection = PROT_READ | (segment->p_flags & PF_X ? protection_of_code(object) : 0);
        if (TIM_SYSCALL(mprotect, page, tim_page_size(), protection | PROT_WRITE) < 0)
            return false;
        window->protection = protection;
    }
    window->page = page;
    return true;
}

void tim_elf_window_close(struct tim_elf_window *window)
{
    if (window->protection)
        TIM_SYSCALL(mprotect, window->page, tim_page_size(), window->protection);
    *window = (struct tim_elf_window){ 0 };
}
