/* Lays a shared library out as the dynamic loader would, and runs nothing of it. */
#ifndef TESTS_FUZZ_LOADER_H
#define TESTS_FUZZ_LOADER_H

#include <link.h>
#include <sys/mman.h>

#include "fuzz.h"

#define LARGEST_IMAGE ((size_t) 1 << 18)
/* Wherever a 32-bit distance leads, there is no memory. */
#define GUARD ((size_t) 8 << 30)
#define ROOM_FOR_STUBS ((size_t) 16 << 20)

/* False for what the loader would refuse. The result lasts until the next call. */
static inline bool load(struct dl_phdr_info *loaded, const uint8_t *data, size_t size)
{
    static char *reserved;
    static ElfW(Phdr) segments[16];

    ElfW(Ehdr) header;
    if (size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    size_t table_size = header.e_phnum * sizeof *segments;
    if (table_size > sizeof segments || header.e_phoff > size || table_size > size - header.e_phoff)
        return false;
    memcpy(segments, data + header.e_phoff, table_size);

    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (!reserved) {
        REQUIRE((reserved = mmap(NULL, 2 * GUARD, PROT_NONE, flags, -1, 0)) != MAP_FAILED);
        REQUIRE(munmap(reserved + GUARD - 2 * ROOM_FOR_STUBS, ROOM_FOR_STUBS) == 0);
    }
    char *base = mmap(reserved + GUARD, LARGEST_IMAGE, PROT_NONE, flags | MAP_FIXED, -1, 0);
    REQUIRE(base != MAP_FAILED);
    size_t end = 0;
    for (const ElfW(Phdr) *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr < end || segment->p_vaddr > LARGEST_IMAGE ||
            segment->p_memsz > LARGEST_IMAGE - segment->p_vaddr ||
            segment->p_filesz > segment->p_memsz || segment->p_offset > size ||
            segment->p_filesz > size - segment->p_offset)
            return false;
        end = segment->p_vaddr + segment->p_memsz;
        REQUIRE(mprotect(base, end, PROT_READ | PROT_WRITE) == 0);
        memcpy(base + segment->p_vaddr, data + segment->p_offset, segment->p_filesz);
    }
    *loaded = (struct dl_phdr_info){ .dlpi_addr = (uintptr_t) base,
                                     .dlpi_name = "./in.so",
                                     .dlpi_phdr = segments,
                                     .dlpi_phnum = header.e_phnum };
    return end > 0;
}

#endif
