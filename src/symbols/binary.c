#include "symbols/binary.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

#define CHANGED "has changed since the program ran"

/* The only form of .eh_frame_hdr that linkers write. */
struct frame_index {
    unsigned char version;
    unsigned char section_encoding;
    unsigned char count_encoding;
    unsigned char table_encoding;
    int32_t section;
    uint32_t count;
    int32_t table[];
};

/* Our own is the same as the program's if the kernel is, which its build id tells. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *) getauxval(AT_SYSINFO_EHDR);
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return -ENOENT;
    int result = tim_file_write(fd, header,
                                header->e_shoff + (size_t) header->e_shnum * header->e_shentsize);
    if (result < 0)
        close(fd);
    return result < 0 ? result : fd;
}

static const char *open_file(const struct tim_module_record *record, int *fd)
{
    struct stat status;
    if (strcmp(record->path, "[vdso]") == 0)
        *fd = record->build_id_size ? open_vdso() : -ENOENT;
    else if (record->path[0] != '/' || stat(record->path, &status) != 0)
        *fd = record->path[0] != '/' ? -ENOENT : -errno;
    else if (!S_ISREG(status.st_mode) ||
             (!record->build_id_size &&
              ((uint64_t) status.st_size != record->file_size ||
               status.st_mtim.tv_sec != record->modified_ns / 1000000000 ||
               status.st_mtim.tv_nsec != record->modified_ns % 1000000000)))
        return CHANGED;
    else
        *fd = tim_file_open(record->path, O_RDONLY | O_NONBLOCK);
    return *fd >= 0 ? NULL : *fd == -ENOENT || *fd == -ENOTDIR ? "is missing" : "cannot be read";
}

static void read_frame_index(struct tim_binary *binary, const GElf_Phdr *segment)
{
    Elf_Data *data = tim_dw.elf_getdata_rawchunk(binary->elf, (int64_t) segment->p_offset,
                                                 segment->p_filesz, ELF_T_BYTE);
    const struct frame_index *index = data ? data->d_buf : NULL;
    if (!index || (uintptr_t) index % sizeof(int32_t) != 0 || data->d_size < sizeof *index ||
        index->version != 1 || (index->section_encoding & 7) != DW_EH_PE_udata4 ||
        index->count_encoding != DW_EH_PE_udata4 ||
        index->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return;
    binary->frame_index = segment->p_vaddr;
    binary->frame_table = index->table;
    binary->frame_count =
        TIM_MIN(index->count, (data->d_size - sizeof *index) / (2 * sizeof(int32_t)));
}

/* Returns where the code ends. */
static uint64_t read_segments(struct tim_binary *binary)
{
    uint64_t code_end = 0;
    size_t count = 0;
    tim_dw.elf_getphdrnum(binary->elf, &count);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && tim_dw.gelf_getphdr(binary->elf, (int) i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            code_end = TIM_MAX(code_end, segment.p_vaddr + segment.p_memsz);
        else if (segment.p_type == PT_GNU_EH_FRAME)
            read_frame_index(binary, &segment);
        binary->is_dynamic |= segment.p_type == PT_DYNAMIC;
    }
    return code_end;
}

static bool read_sections(struct tim_binary *binary)
{
    size_t names = 0;
    tim_dw.elf_getshdrstrndx(binary->elf, &names);
    for (Elf_Scn *section = NULL; (section = tim_dw.elf_nextscn(binary->elf, section));) {
        GElf_Shdr header;
        const char *name = tim_dw.gelf_getshdr(section, &header)
                               ? tim_dw.elf_strptr(binary->elf, names, header.sh_name)
                               : NULL;
        if (!name || strncmp(name, ".plt", 4) != 0)
            continue;
        struct tim_range *range = TIM_ARRAY_APPEND(binary->linkage_tables);
        if (!range)
            return false;
        *range = (struct tim_range){ header.sh_addr, header.sh_addr + header.sh_size };
    }
    return true;
}

/* Of the names of one function, the one that a programmer would have written comes last:
 * malloc after __libc_malloc. */
static int compare_symbols(const void *first, const void *second)
{
    const struct tim_symbol *a = first, *b = second;
    if (a->range.start != b->range.start)
        return tim_compare_ranges(a, b);
    size_t faults[2][4];
    for (int i = 0; i < 2; i++) {
        const struct tim_symbol *symbol = i ? b : a;
        faults[i][0] = symbol->range.end == symbol->range.start;
        faults[i][1] = symbol->is_local;
        faults[i][2] = strspn(symbol->name, "_");
        faults[i][3] = strcspn(symbol->name, "@");
    }
    for (size_t i = 0; i < TIM_COUNT_OF(faults[0]); i++)
        if (faults[0][i] != faults[1][i])
            return faults[0][i] > faults[1][i] ? -1 : 1;
    return strcmp(b->name, a->name);
}

/* libdw's own look-up goes through the whole table for each address. */
static bool read_symbols(struct tim_binary *binary)
{
    for (int i = 1, count = tim_dw.dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            tim_dw.dwfl_module_getsym_info(binary->module, i, &entry, &start, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(entry.st_info);
        if (type != STT_FUNC && type != STT_GNU_IFUNC && !(type == STT_NOTYPE && entry.st_size))
            continue;
        struct tim_symbol *symbol = TIM_ARRAY_APPEND(binary->symbols);
        if (!symbol)
            return false;
        start -= binary->bias;
        *symbol = (struct tim_symbol){ { start, start + entry.st_size },
                                       name,
                                       GELF_ST_BIND(entry.st_info) == STB_LOCAL };
    }
    TIM_RANGES_SORT(binary->symbols, compare_symbols);
    return true;
}

const char *tim_binary_open(struct tim_binary *binary, const struct tim_module_record *record)
{
    static Dwfl_Callbacks callbacks;

    *binary = (struct tim_binary){ 0 };
    int fd;
    const char *problem = open_file(record, &fd);
    if (problem)
        return problem;
    callbacks.find_debuginfo = tim_dw.dwfl_standard_find_debuginfo;
    if ((binary->session = tim_dw.dwfl_begin(&callbacks)))
        binary->module = tim_dw.dwfl_report_elf(binary->session, "", record->path, fd, 0, true);
    if (!binary->module) {
        close(fd);
        return CHANGED;
    }
    tim_dw.dwfl_report_end(binary->session, NULL, NULL);
    if (!(binary->elf = tim_dw.dwfl_module_getelf(binary->module, &binary->bias)))
        return CHANGED;

    const void *id = NULL;
    ssize_t size = record->build_id_size ? tim_dw.dwelf_elf_gnu_build_id(binary->elf, &id) : 0;
    if (size != record->build_id_size || (id && memcmp(id, record->build_id, (size_t) size) != 0) ||
        read_segments(binary) != record->code_end)
        return CHANGED;
    return read_sections(binary) && read_symbols(binary) ? NULL
                                                         : "is too large for the memory left";
}

void tim_binary_close(struct tim_binary *binary)
{
    tim_dw.dwfl_end(binary->session);
    TIM_ARRAY_FREE(binary->symbols);
    TIM_ARRAY_FREE(binary->linkage_tables);
}

static bool has_unwind_rules(const struct tim_binary *binary, uint64_t address)
{
    Dwarf_Addr bias;
    Dwarf_CFI *tables = tim_dw.dwfl_module_eh_cfi(binary->module, &bias);
    Dwarf_Frame *frame;
    if (!tables || tim_dw.dwarf_cfi_addrframe(tables, address + binary->bias - bias, &frame) != 0)
        return false;
    free(frame);
    return true;
}

/* libdw tells where a rule starts, but not where its function does. */
uint64_t tim_binary_function_start(const struct tim_binary *binary, uint64_t address)
{
    uint64_t found = address;
    for (size_t low = 0, high = binary->frame_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t start = binary->frame_index + (uint64_t) (int64_t) binary->frame_table[2 * middle];
        if (start <= address) {
            found = start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return has_unwind_rules(binary, address) ? found : address;
}

const char *tim_binary_symbol(const struct tim_binary *binary, uint64_t address)
{
    const struct tim_symbol *symbol = TIM_RANGE_BEFORE(binary->symbols, address);
    if (!symbol)
        return NULL;
    /* Assembly often gives no size. */
    bool covers = symbol->range.end == symbol->range.start
                      ? tim_binary_function_start(binary, address) == symbol->range.start
                      : address < symbol->range.end;
    return covers ? symbol->name : NULL;
}

bool tim_binary_is_in_linkage_table(const struct tim_binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->linkage_tables.count; i++)
        if (address >= binary->linkage_tables.items[i].start &&
            address < binary->linkage_tables.items[i].end)
            return true;
    return false;
}
