/* libdw's own look-ups need .debug_aranges, which Clang does not write, and go through a whole unit
 * for each address. So units and their functions are indexed here. */
#include "symbols/debug_info.h"

#include <stdio.h>

#include "symbols/spelling.h"

/* These two bound the work on a file whose entries nest or refer to each other without end. */
#define MOST_NESTING 64
#define MOST_REFERENCES 16
#define LONGEST_NAME 4096

#define FOR_CHILDREN(child, parent)                                      \
    for (int status = tim_dw.dwarf_child(parent, &(child)); status == 0; \
         status = tim_dw.dwarf_siblingof(&(child), &(child)))

static uint64_t number_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return tim_dw.dwarf_formudata(tim_dw.dwarf_attr_integrate(entry, name, &attribute), &number)
               ? 0
               : number;
}

static const char *text_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return tim_dw.dwarf_formstring(tim_dw.dwarf_attr_integrate(entry, name, &attribute));
}

static void add_ranges(struct tim_debug_info *info, tim_debug_ranges *ranges, Dwarf_Die *entry)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = tim_dw.dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        if (start == 0 || start >= end)
            continue; /* the linker dropped this code */
        struct tim_debug_range *range = TIM_ARRAY_APPEND(*ranges);
        if (range)
            *range = (struct tim_debug_range){ { start, end }, *entry };
        info->lacks_memory |= !range;
    }
}

static Dwarf_Die *entry_at(tim_debug_ranges *ranges, uint64_t address)
{
    struct tim_debug_range *found = TIM_RANGE_BEFORE(*ranges, address);
    return found && address < found->range.end ? &found->entry : NULL;
}

static bool is_named_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep
static void index_functions(struct tim_debug_info *info, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    FOR_CHILDREN(child, parent) {
        int tag = tim_dw.dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_ranges(info, &info->functions, &child);
        if ((is_named_scope(tag) || tag == DW_TAG_lexical_block) && depth < MOST_NESTING)
            index_functions(info, &child, depth + 1);
    }
}

static Dwarf_Die *function_at(struct tim_debug_info *info, Dwarf_Die *unit, uint64_t address)
{
    if (info->indexed_unit != unit->addr) {
        info->indexed_unit = unit->addr;
        info->functions.count = 0;
        uint8_t type;
        Dwarf_Die split; /* in a .dwo file */
        bool is_split =
            tim_dw.dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
            type == DW_UT_skeleton && split.addr;
        index_functions(info, is_split ? &split : unit, 0);
        TIM_RANGES_SORT(info->functions, tim_compare_ranges);
    }
    return entry_at(&info->functions, address);
}

/* The one entry that all inlined and other instances of a function lead to. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int i = 0; i < MOST_REFERENCES; i++) {
        Dwarf_Attribute link;
        Dwarf_Die next;
        if (!(tim_dw.dwarf_attr(&entry, DW_AT_abstract_origin, &link) ||
              tim_dw.dwarf_attr(&entry, DW_AT_specification, &link)) ||
            !tim_dw.dwarf_formref_die(&link, &next))
            break;
        entry = next;
    }
    return entry;
}

static int language_of(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    return tim_dw.dwarf_diecu(entry, &unit, NULL, NULL) ? tim_dw.dwarf_srclang(&unit) : -1;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static bool is_c(int language)
{
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* Such as solver::step. An entry knows no parent, but lies between it and its next sibling. */
static const struct tim_label *qualified_name(struct tim_debug_info *info, Dwarf_Die *declaration,
                                              const char *name)
{
    char text[LONGEST_NAME];
    size_t used = 0;
    Dwarf_Die scope;
    bool is_inside =
        !is_c(language_of(declaration)) && tim_dw.dwarf_diecu(declaration, &scope, NULL, NULL);
    for (int depth = 0; is_inside && depth < MOST_NESTING && used < sizeof text / 2; depth++) {
        Dwarf_Die child, holder = { 0 };
        FOR_CHILDREN(child, &scope) {
            if ((char *) child.addr > (char *) declaration->addr)
                break;
            holder = child;
        }
        if (!holder.addr || holder.addr == declaration->addr)
            break;
        scope = holder;
        int tag = tim_dw.dwarf_tag(&scope);
        const char *part = tim_dw.dwarf_diename(&scope);
        if (!part)
            part = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
        if (is_named_scope(tag))
            used += (size_t) snprintf(text + used, sizeof text - used, "%.1000s::", part);
    }
    snprintf(text + used, sizeof text - used, "%s", name);
    return tim_symbol_label(info->profile, text);
}

/* GCC gives a C++ function that is local to its file no linkage name. If it also exists on its own,
 * its symbol has one, and the inlined copies must get the same. */
static const char *mangled_name(struct tim_debug_info *info, Dwarf_Die *entry,
                                const Dwarf_Die *declaration)
{
    const char *name = text_in(entry, DW_AT_linkage_name);
    name = name ? name : text_in(entry, DW_AT_MIPS_linkage_name);
    for (size_t i = 0; !name && i < info->functions.count; i++) {
        const struct tim_debug_range *function = &info->functions.items[i];
        if (declaration_of(function->entry).addr == declaration->addr)
            name = tim_binary_symbol(info->binary, function->range.start - info->shift);
    }
    return name && strncmp(name, "_Z", 2) == 0 ? name : NULL;
}

/* NULL if it has none. */
static const struct tim_label *name_of(struct tim_debug_info *info, Dwarf_Die *entry)
{
    Dwarf_Die declaration = declaration_of(*entry);
    uint32_t known = tim_map_get(&info->known_names, (uintptr_t) declaration.addr);
    if (known)
        return info->names.items[known - 1];
    int language = language_of(&declaration);
    const char *mangled =
        is_c(language) || is_fortran(language) ? NULL : mangled_name(info, entry, &declaration);
    const char *plain = tim_dw.dwarf_diename(entry);
    if (!mangled && !plain)
        return NULL;
    const struct tim_label *label = mangled ? tim_symbol_label(info->profile, mangled)
                                            : qualified_name(info, &declaration, plain);
    const struct tim_label **kept = label ? TIM_ARRAY_APPEND(info->names) : NULL;
    if (kept)
        *kept = label;
    info->lacks_memory |= !kept || !tim_map_add(&info->known_names, (uintptr_t) declaration.addr,
                                                (uint32_t) info->names.count);
    return label;
}

/* A relative path starts in the folder where the unit was compiled. */
static void set_line(struct tim_debug_info *info, struct tim_source_frame *frame, Dwarf_Die *unit,
                     const char *file, uint64_t line)
{
    if (!file)
        return;
    char path[LONGEST_NAME];
    const char *folder = file[0] == '/' ? NULL : text_in(unit, DW_AT_comp_dir);
    if (folder && folder[0] == '/' &&
        snprintf(path, sizeof path, "%s/%s", folder, file) < (int) sizeof path)
        file = path;
    frame->file = tim_profile_label(info->profile, file);
    frame->line = (uint32_t) line;
    info->lacks_memory |= !frame->file;
}

static const char *calling_file(Dwarf_Die *call)
{
    Dwarf_Die unit;
    Dwarf_Files *files;
    return tim_dw.dwarf_diecu(call, &unit, NULL, NULL) &&
                   tim_dw.dwarf_getsrcfiles(&unit, &files, NULL) == 0
               ? tim_dw.dwarf_filesrc(files, number_in(call, DW_AT_call_file), NULL, NULL)
               : NULL;
}

/* Moves to the block or inlined call in `scope` that holds the address, if there is one. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    FOR_CHILDREN(child, scope) {
        int tag = tim_dw.dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            tim_dw.dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* Where GCC has split a function and then inlined its end again, the function seems to call itself
 * from the place of its own name. */
static bool is_rejoined_part(Dwarf_Die *caller, Dwarf_Die *call)
{
    return declaration_of(*caller).addr == declaration_of(*call).addr &&
           number_in(call, DW_AT_call_line) == number_in(call, DW_AT_decl_line) &&
           number_in(call, DW_AT_call_column) == number_in(call, DW_AT_decl_column);
}

static uint32_t add_inlined(struct tim_debug_info *info, Dwarf_Die *unit, Dwarf_Die caller,
                            uint64_t address, struct tim_source_frame *frames)
{
    uint32_t count = 1;
    for (Dwarf_Die scope = caller; count < TIM_MOST_INLINED_FRAMES && descend(&scope, address);) {
        if (tim_dw.dwarf_tag(&scope) != DW_TAG_inlined_subroutine ||
            is_rejoined_part(&caller, &scope))
            continue;
        const struct tim_label *name = name_of(info, &scope);
        if (!name)
            continue;
        set_line(info, &frames[count - 1], unit, calling_file(&scope),
                 number_in(&scope, DW_AT_call_line));
        frames[count++] = (struct tim_source_frame){ .function = name };
        caller = scope;
    }
    return count;
}

uint32_t tim_debug_info_frames(struct tim_debug_info *info, uint64_t address, const char *symbol,
                               struct tim_source_frame frames[TIM_MOST_INLINED_FRAMES])
{
    frames[0] = (struct tim_source_frame){ 0 };
    address += info->shift;
    Dwarf_Die *unit = entry_at(&info->units, address);
    if (!unit)
        return 1;
    Dwarf_Die *function = function_at(info, unit, address);
    if (function && (!symbol || is_fortran(language_of(function))))
        frames[0].function = name_of(info, function);
    uint32_t count = function ? add_inlined(info, unit, *function, address, frames) : 1;

    Dwarf_Line *line = tim_dw.dwarf_getsrc_die(unit, address);
    int number;
    if (line && tim_dw.dwarf_lineno(line, &number) == 0 && number > 0)
        set_line(info, &frames[count - 1], unit, tim_dw.dwarf_linesrc(line, NULL, NULL),
                 (uint64_t) number);
    return count;
}

void tim_debug_info_open(struct tim_debug_info *info, struct tim_profile *profile,
                         const struct tim_binary *binary)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = tim_dw.dwfl_module_getdwarf(binary->module, &bias);
    *info = (struct tim_debug_info){ .profile = profile,
                                     .binary = binary,
                                     .shift = binary->bias - bias };
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf && tim_dw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        if (entry.addr)
            add_ranges(info, &info->units, &entry);
    TIM_RANGES_SORT(info->units, tim_compare_ranges);
}

void tim_debug_info_close(struct tim_debug_info *info)
{
    TIM_ARRAY_FREE(info->units);
    TIM_ARRAY_FREE(info->functions);
    TIM_ARRAY_FREE(info->names);
    tim_map_free(&info->known_names);
}
