#include "cli/tracee_maps.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"

bool tim_mappings_read(tim_mappings *mappings, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", (int) pid);
    FILE *file = fopen(path, "re");
    bool is_whole = file != NULL;
    char *line = NULL;
    for (size_t size = 0; is_whole && getline(&line, &size, file) > 0;) {
        int name_at = 0;
        struct tim_mapping found;
        sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %*s %" SCNx64 " %15s %" SCNu64 " %n", &found.start,
               &found.end, &found.offset, found.device, &found.inode, &name_at);
        struct tim_mapping *added = name_at ? TIM_ARRAY_APPEND(*mappings) : NULL;
        if (added) {
            *added = found;
            added->name = strndup(line + name_at, strcspn(line + name_at, "\n"));
        }
        is_whole = added && added->name;
    }
    free(line);
    if (file)
        fclose(file);
    return is_whole;
}

void tim_mappings_free(tim_mappings *mappings)
{
    for (size_t i = 0; i < mappings->count; i++)
        free(mappings->items[i].name);
    TIM_ARRAY_FREE(*mappings);
}

const struct tim_mapping *tim_mappings_at(const tim_mappings *mappings, uintptr_t address)
{
    for (size_t i = 0; i < mappings->count; i++)
        if (address >= mappings->items[i].start && address < mappings->items[i].end)
            return &mappings->items[i];
    return NULL;
}

uintptr_t tim_mappings_translate(const tim_mappings *other, const tim_mappings *own,
                                 const void *address)
{
    const struct tim_mapping *ours = tim_mappings_at(own, (uintptr_t) address);
    for (size_t i = 0; ours && ours->inode && i < other->count; i++) {
        const struct tim_mapping *theirs = &other->items[i];
        if (theirs->inode == ours->inode && theirs->offset == ours->offset &&
            theirs->end - theirs->start == ours->end - ours->start &&
            strcmp(theirs->device, ours->device) == 0)
            return theirs->start + ((uintptr_t) address - ours->start);
    }
    return 0;
}

static bool read_exactly(int fd, void *bytes, size_t size, size_t offset)
{
    return tim_file_read_at(fd, bytes, size, offset) == (ssize_t) size;
}

static bool lacks_calloc(int fd)
{
    Elf64_Ehdr header;
    Elf64_Shdr symbols = { 0 }, names;
    if (!read_exactly(fd, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    for (size_t i = 0; symbols.sh_type != SHT_DYNSYM; i++)
        if (i == header.e_shnum ||
            !read_exactly(fd, &symbols, sizeof symbols, header.e_shoff + i * sizeof symbols))
            return false;
    if (!read_exactly(fd, &names, sizeof names, header.e_shoff + symbols.sh_link * sizeof names))
        return false;
    Elf64_Sym symbol;
    char name[sizeof "calloc"];
    for (size_t at = 0; at < symbols.sh_size; at += sizeof symbol)
        if (!read_exactly(fd, &symbol, sizeof symbol, symbols.sh_offset + at) ||
            (symbol.st_shndx != SHN_UNDEF &&
             read_exactly(fd, name, sizeof name, names.sh_offset + symbol.st_name) &&
             memcmp(name, "calloc", sizeof name) == 0))
            return false;
    return true;
}

bool tim_mapping_may_hold_locks(const struct tim_mapping *mapping)
{
    if (!mapping || !mapping->inode || strstr(mapping->name, "/ld-") ||
        strstr(mapping->name, "/libpthread"))
        return true;
    int fd = tim_file_open(mapping->name, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return true;
    bool is_harmless = lacks_calloc(fd);
    tim_file_close(fd);
    return !is_harmless;
}
