#include "symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "unwind.h"

static bool is_code(const struct tim_file *file, uint64_t address, uint64_t size)
{
    const struct tim_section *section = tim_file_section_at(file, address);
    return section && section->flags & SHF_EXECINSTR && !strstr(section->name, ".plt") &&
           size <= section->address + section->size - address;
}

static void note_import(struct tim_object *object, const char *name)
{
    object->calls_hooks |= strcmp(name, "__cyg_profile_func_enter") == 0;
    object->calls_gmon |= strcmp(name, "__gmon_start__") == 0;
}

static bool read_table(struct tim_object *object, const struct tim_file *file, Elf *elf,
                       uint32_t type, tim_symbols *symbols)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            break;
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (data && type == SHT_SYMTAB)
        object->is_stripped = false;
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        uint8_t kind = GELF_ST_TYPE(symbol.st_info);
        if (!name || !*name || kind == STT_TLS || symbol.st_shndx == SHN_ABS)
            continue;
        if (symbol.st_shndx == SHN_UNDEF)
            note_import(object, name);
        else if (is_code(file, symbol.st_value, symbol.st_size) &&
                 !TIM_LIST_ADD(*symbols,
                               (struct tim_symbol){ symbol.st_value, symbol.st_size, name, NULL,
                                                    kind, GELF_ST_BIND(symbol.st_info) }))
            return false;
    }
    return true;
}

static bool read_unwind_table(const struct tim_file *file, tim_symbols *symbols)
{
    const struct tim_section *eh_frame = tim_file_section(file, ".eh_frame");
    for (struct tim_unwind_entry entry = { 0 }; tim_unwind_next(eh_frame, &entry);)
        if (entry.size && is_code(file, entry.address, entry.size) &&
            !TIM_LIST_ADD(*symbols, (struct tim_symbol){ entry.address, entry.size, NULL,
                                                         entry.place, STT_FUNC, STB_LOCAL }))
            return false;
    return true;
}

/* Among aliases, the name that a programmer would know comes first. */
static size_t obscurity(const struct tim_symbol *symbol)
{
    if (!tim_symbol_is_function(symbol) || !symbol->name)
        return symbol->name ? SIZE_MAX : SIZE_MAX - 1;
    return 4 * strspn(symbol->name, "_") + 2 * (strpbrk(symbol->name, ".@") != NULL) +
           (symbol->binding == STB_LOCAL);
}

static int compare_symbols(const void *first, const void *second)
{
    const struct tim_symbol *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (obscurity(a) != obscurity(b))
        return obscurity(a) < obscurity(b) ? -1 : 1;
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

/* GCC's name.cold and name.cold.1; Clang's name.__part.1 and name.eh, of split basic blocks. */
static bool is_name_of_part(const char *name)
{
    const char *last = strrchr(name, '.');
    return last && (strstr(name, ".cold") || strstr(name, ".__part.") || strcmp(last, ".eh") == 0);
}

static bool gather_routines(struct tim_object *object, const tim_symbols *symbols)
{
    struct tim_routine *last = NULL;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct tim_symbol *symbol = &symbols->items[i];
        if (!tim_symbol_is_function(symbol))
            continue;
        if (!last || last->address != symbol->address) {
            struct tim_routine routine = { .address = symbol->address,
                                           .name = symbol->name,
                                           .has_symbol = symbol->name != NULL,
                                           .is_part =
                                               symbol->name && is_name_of_part(symbol->name) };
            if (!TIM_LIST_ADD(object->routines, routine))
                return false;
            last = &object->routines.items[object->routines.count - 1];
        }
        last->size = symbol->size > last->size ? symbol->size : last->size;
        last->unwind = symbol->unwind ? symbol->unwind : last->unwind;
    }
    return true;
}

static bool copy_names(struct tim_object *object)
{
    size_t size = 1;
    struct tim_routine *routines = object->routines.items;
    for (size_t i = 0; i < object->routines.count; i++)
        size += routines[i].name ? strlen(routines[i].name) + 1
                                 : strlen(object->name) + sizeof "+0x0123456789abcdef";
    char *at = object->names = malloc(size);
    for (size_t i = 0; at && i < object->routines.count; i++) {
        const char *name = routines[i].name;
        routines[i].name = at;
        if (name) /* without its version */
            *(at = mempcpy(at, name, strcspn(name + 1, "@") + 1)) = '\0';
        else
            at += sprintf(at, "%s+0x%" PRIx64, object->name, routines[i].address);
        at++;
    }
    return at != NULL;
}

bool tim_symbols_read(struct tim_object *object, const struct tim_file *file, tim_symbols *symbols)
{
    object->is_stripped = true;
    bool is_read =
        read_table(object, file, file->debug ? file->debug : file->elf, SHT_SYMTAB, symbols) &&
        read_table(object, file, file->elf, SHT_DYNSYM, symbols) &&
        read_unwind_table(file, symbols);
    TIM_LIST_SORT(*symbols, compare_symbols);
    if (is_read && gather_routines(object, symbols) && copy_names(object))
        return true;
    object->routines.count = 0;
    return false;
}
