/* elfutils, loaded when first needed: linked, it would slow the start of every subcommand. */
#ifndef TIM_SYMBOLS_LIBDW_H
#define TIM_SYMBOLS_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>

/* clang-format off */
#define TIM_LIBDW_FUNCTIONS(X) \
    X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_cfi_addrframe) X(dwarf_child) X(dwarf_cu_info) \
    X(dwarf_diecu) X(dwarf_diename) X(dwarf_filesrc) X(dwarf_formref_die) X(dwarf_formstring) \
    X(dwarf_formudata) X(dwarf_get_units) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) \
    X(dwarf_haspc) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_ranges) X(dwarf_siblingof) \
    X(dwarf_srclang) X(dwarf_tag) X(dwelf_elf_gnu_build_id) X(dwfl_begin) X(dwfl_end) \
    X(dwfl_module_eh_cfi) X(dwfl_module_getdwarf) X(dwfl_module_getelf) \
    X(dwfl_module_getsym_info) X(dwfl_module_getsymtab) X(dwfl_report_elf) X(dwfl_report_end) \
    X(dwfl_standard_find_debuginfo) X(elf_getdata_rawchunk) X(elf_getphdrnum) \
    X(elf_getshdrstrndx) X(elf_nextscn) X(elf_strptr) X(gelf_getphdr) X(gelf_getshdr)
/* clang-format on */

extern struct tim_libdw {
#define TIM_DECLARE(name) __typeof__(name) *(name);
    TIM_LIBDW_FUNCTIONS(TIM_DECLARE)
#undef TIM_DECLARE
} tim_dw;

bool tim_libdw_load(void);

#endif
