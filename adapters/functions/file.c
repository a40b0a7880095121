#include "file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/basics.h"

#define DEBUG_FOLDER "/usr/lib/debug"

struct bytes {
    const uint8_t *start;
    size_t size;
};

/* Keeps no descriptor. */
static Elf *open_elf(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    bool is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    Elf *elf = is_file ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf && (gelf_getclass(elf) != ELFCLASS64 || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf;
}

static struct bytes named_bytes(Elf *elf, const char *wanted)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return (struct bytes){ 0 };
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        Elf_Data *data = name && strcmp(name, wanted) == 0 ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            return (struct bytes){ data->d_buf, data->d_size };
    }
    return (struct bytes){ 0 };
}

static struct bytes build_id(Elf *elf)
{
    size_t header = sizeof(Elf64_Nhdr) + sizeof "GNU";
    struct bytes note = named_bytes(elf, ".note.gnu.build-id");
    return note.size > header ? (struct bytes){ note.start + header, note.size - header }
                              : (struct bytes){ 0 };
}

static uint32_t checksum(Elf *elf)
{
    uint32_t table[256];
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *) elf_rawfile(elf, &size);
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; bytes && i < size; i++)
        sum = table[(sum ^ bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

/* Symbols of another build would put jumps in the middle of instructions. */
static Elf *open_debug(const char *path, struct bytes id, uint32_t sum)
{
    Elf *elf = open_elf(path);
    if (!elf)
        return NULL;
    struct bytes own = build_id(elf);
    bool belongs = id.size ? own.size == id.size && memcmp(own.start, id.start, id.size) == 0
                           : checksum(elf) == sum;
    if (belongs && named_bytes(elf, ".symtab").size)
        return elf;
    elf_end(elf);
    return NULL;
}

/* Where debuggers look, short of asking a server. */
static Elf *find_debug(Elf *elf, const char *object_path)
{
    char *path = NULL;
    Elf *found = NULL;
    struct bytes id = build_id(elf);
    char digits[129];
    if (id.size > 1 && 2 * id.size < sizeof digits) {
        for (size_t i = 0; i < id.size; i++)
            snprintf(digits + 2 * i, 3, "%02x", id.start[i]);
        if (asprintf(&path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2) > 0) {
            found = open_debug(path, id, 0);
            free(path);
        }
    }
    uint32_t sum;
    struct bytes link = named_bytes(elf, ".gnu_debuglink");
    if (found || link.size <= sizeof sum || !memchr(link.start, 0, link.size - sizeof sum))
        return found;
    memcpy(&sum, link.start + link.size - sizeof sum, sizeof sum);
    char *folder = realpath(object_path, NULL);
    if (!folder)
        return NULL;
    *strrchr(folder, '/') = '\0';
    static const char *const places[][2] = { { "", "" }, { "", "/.debug" }, { DEBUG_FOLDER, "" } };
    for (size_t i = 0; i < TIM_COUNT_OF(places) && !found; i++) {
        if (asprintf(&path, "%s%s%s/%s", places[i][0], folder, places[i][1], link.start) > 0) {
            found = open_debug(path, id, sum);
            free(path);
        }
    }
    free(folder);
    return found;
}

static bool is_loaded_file(Elf *elf, const struct dl_phdr_info *loaded)
{
    size_t count, size;
    const char *bytes = elf_rawfile(elf, &size);
    if (!bytes || elf_getphdrnum(elf, &count) != 0 || count != loaded->dlpi_phnum)
        return false;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int) i, &segment) ||
            memcmp(&segment, &loaded->dlpi_phdr[i], sizeof segment) != 0)
            return false;
        if (tim_is_loaded_note(loaded, &segment) &&
            (segment.p_offset > size || segment.p_memsz > size - segment.p_offset ||
             memcmp(bytes + segment.p_offset, (const void *) (loaded->dlpi_addr + segment.p_vaddr),
                    segment.p_memsz) != 0))
            return false;
    }
    return true;
}

/* The loader ignores section headers, so a program runs with wrong ones. */
static bool is_in_segment(const GElf_Shdr *header, const struct dl_phdr_info *loaded)
{
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uint64_t offset = header->sh_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz &&
            header->sh_size <= segment->p_filesz - offset &&
            header->sh_offset == segment->p_offset + offset)
            return !(header->sh_flags & SHF_EXECINSTR) || segment->p_flags == (PF_R | PF_X);
    }
    return false;
}

static const char *read_sections(struct tim_file *file, const struct dl_phdr_info *loaded)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return "its section headers are damaged";
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return "its section headers are damaged";
        if (!(header.sh_flags & SHF_ALLOC) || header.sh_type == SHT_NOBITS || !header.sh_size)
            continue;
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        Elf_Data *data = elf_rawdata(section, NULL);
        if (!name || !data || !data->d_buf)
            return "its section headers are damaged";
        if (!is_in_segment(&header, loaded))
            return "its code is writable, or not where its section headers say";
        if (!TIM_LIST_ADD(file->sections,
                          (struct tim_section){ header.sh_addr, data->d_size, data->d_buf, name,
                                                header.sh_flags, header.sh_type }))
            return "there is not enough memory";
    }
    return file->sections.count ? NULL : "it has no section headers";
}

const char *tim_file_open(struct tim_file *file, const struct tim_object *object,
                          const struct dl_phdr_info *loaded)
{
    GElf_Ehdr header;
    elf_version(EV_CURRENT);
    *file = (struct tim_file){ .elf = open_elf(object->path) };
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return "its file cannot be read";
    if (!is_loaded_file(file->elf, loaded))
        return "its file has changed since it was loaded";
    file->is_position_independent = header.e_type == ET_DYN;
    if (!named_bytes(file->elf, ".symtab").size)
        file->debug = find_debug(file->elf, object->path);
    return read_sections(file, loaded);
}

void tim_file_close(struct tim_file *file)
{
    elf_end(file->elf);
    elf_end(file->debug);
    free(file->sections.items);
}

const struct tim_section *tim_file_section(const struct tim_file *file, const char *name)
{
    for (size_t i = 0; i < file->sections.count; i++)
        if (strcmp(file->sections.items[i].name, name) == 0)
            return &file->sections.items[i];
    return NULL;
}

const struct tim_section *tim_file_section_at(const struct tim_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->sections.count; i++)
        if (tim_section_holds(&file->sections.items[i], address))
            return &file->sections.items[i];
    return NULL;
}

void tim_file_relocations(const struct tim_file *file,
                          void (*visit)(const Elf64_Rela *relocation, void *context), void *context)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct tim_section *section = &file->sections.items[i];
        Elf64_Rela relocation;
        size_t count = section->type == SHT_RELA ? section->size / sizeof relocation : 0;
        for (size_t j = 0; j < count; j++) {
            memcpy(&relocation, section->bytes + j * sizeof relocation, sizeof relocation);
            visit(&relocation, context);
        }
    }
}

const char *tim_file_import(const struct tim_file *file, size_t number)
{
    const struct tim_section *symbols = tim_file_section(file, ".dynsym");
    const struct tim_section *names = tim_file_section(file, ".dynstr");
    Elf64_Sym symbol;
    if (!symbols || !names || !names->size || names->bytes[names->size - 1] ||
        number >= symbols->size / sizeof symbol)
        return NULL;
    memcpy(&symbol, symbols->bytes + number * sizeof symbol, sizeof symbol);
    return symbol.st_shndx == SHN_UNDEF && symbol.st_name < names->size
               ? (const char *) names->bytes + symbol.st_name
               : "";
}
