#include "base/module.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/hash.h"
#include "os/elf.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/syscall.h"

#define MOST_SEGMENTS 32
#define MOST_OBJECTS 65536 /* a list that is being changed may have a loop */

static struct tim_module *loaded;
static struct tim_module *unloaded;

/* Under tim_lock; too large for a small thread's stack. */
static struct {
    tim_elf_segment segments[MOST_SEGMENTS];
    int segment_count;
    unsigned char notes[512];
    char path[PATH_MAX];
} scratch;

#define COPY(object, address) \
    (tim_memory_copy(&(object), address, sizeof(object)) == sizeof(object))

static TIM_UNCHECKED uint64_t hash_bytes(uintptr_t address, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t))
        hash = tim_hash_pair(hash, *(const uint32_t *) (address + at));
    return hash;
}

static bool is_still_loaded(const struct tim_module *module, struct tim_memory_probe *probe)
{
    return module->is_permanent ||
           (tim_memory_is_readable(probe, module->mark, module->mark_size) &&
            hash_bytes(module->mark, module->mark_size) == module->mark_hash);
}

static bool holds(const struct tim_module *module, uintptr_t address)
{
    return address - module->start < module->end - module->start;
}

/* `notes` holds `size` bytes of the segment. */
static void find_build_id(struct tim_module *module, const tim_elf_segment *segment,
                          const unsigned char *notes, size_t size)
{
    uintptr_t start = module->base + segment->p_vaddr;
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t contents = at + TIM_ROUND_UP(sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            note.n_descsz <= sizeof module->build_id && contents + note.n_descsz <= size &&
            memcmp(notes + at + sizeof note, "GNU", 4) == 0) {
            memcpy(module->build_id, notes + contents, note.n_descsz);
            module->mark_size = module->build_id_size = note.n_descsz;
            module->mark = start + contents;
        }
        at = contents + TIM_ROUND_UP((size_t) note.n_descsz, alignment);
    }
}

static bool read_segments(uintptr_t table, size_t count)
{
    scratch.segment_count = (int) TIM_MIN(count, MOST_SEGMENTS);
    size_t size = scratch.segment_count * sizeof(tim_elf_segment);
    bool is_read = tim_memory_copy(scratch.segments, table, size) == size;
    scratch.segment_count = is_read ? scratch.segment_count : 0;
    return is_read;
}

static const tim_elf_segment *find_segment(uint32_t type)
{
    for (int i = 0; i < scratch.segment_count; i++)
        if (scratch.segments[i].p_type == type)
            return &scratch.segments[i];
    return NULL;
}

static bool is_mapped(const tim_elf_segment *part)
{
    return tim_elf_is_loaded(scratch.segments, scratch.segment_count, part);
}

/* From the segments that were read from `table`. */
static struct tim_module describe(uintptr_t base, uintptr_t table)
{
    struct tim_module module = { .base = base,
                                 .start = UINTPTR_MAX,
                                 .mark = table,
                                 .mark_size = scratch.segment_count * sizeof(tim_elf_segment) };
    for (int i = 0; i < scratch.segment_count; i++) {
        const tim_elf_segment *segment = &scratch.segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module.start = TIM_MIN(module.start, base + segment->p_vaddr);
            module.end = TIM_MAX(module.end, base + segment->p_vaddr + segment->p_memsz);
        } else if (segment->p_type == PT_GNU_EH_FRAME && is_mapped(segment)) {
            module.frame_index = base + segment->p_vaddr;
            module.frame_index_size = segment->p_memsz;
        } else if (segment->p_type == PT_NOTE) {
            size_t size = tim_memory_copy(scratch.notes, base + segment->p_vaddr,
                                          TIM_MIN(segment->p_memsz, sizeof scratch.notes));
            find_build_id(&module, segment, scratch.notes, size);
        }
    }
    module.start = TIM_MIN(module.start, module.end);
    return module;
}

/* A shared object's first segment holds its headers, at its base. */
static struct tim_module describe_shared(uintptr_t base)
{
    ElfW(Ehdr) header;
    return COPY(header, base) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                   read_segments(base + header.e_phoff, header.e_phnum)
               ? describe(base, base + header.e_phoff)
               : (struct tim_module){ 0 };
}

/* A static program has no segment for its table, which then follows the header. */
static uintptr_t base_of_program(uintptr_t table)
{
    const tim_elf_segment *own = find_segment(PT_PHDR);
    const tim_elf_segment *first = find_segment(PT_LOAD);
    return table - (own ? own->p_vaddr : first ? first->p_vaddr + sizeof(ElfW(Ehdr)) : 0);
}

static struct tim_module describe_program(void)
{
    uintptr_t table = getauxval(AT_PHDR);
    return read_segments(table, getauxval(AT_PHNUM)) ? describe(base_of_program(table), table)
                                                     : (struct tim_module){ 0 };
}

/* Every profile asks, so this does without tim_memory_copy, which a sandbox may punish, and without
 * a probe, which Valgrind reports. A base inside a page was guessed wrongly. */
uint64_t tim_module_program_build(void)
{
    uintptr_t table = getauxval(AT_PHDR);
    scratch.segment_count = table ? (int) TIM_MIN(getauxval(AT_PHNUM), MOST_SEGMENTS) : 0;
    if (table)
        memcpy(scratch.segments, (const void *) table,
               scratch.segment_count * sizeof(tim_elf_segment));
    struct tim_module module = { .base = base_of_program(table) };
    for (int i = 0; i < scratch.segment_count && !module.build_id_size; i++) {
        const tim_elf_segment *segment = &scratch.segments[i];
        uintptr_t notes = module.base + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && module.base % tim_page_size() == 0 && is_mapped(segment))
            find_build_id(&module, segment, (const void *) notes, segment->p_memsz);
    }
    if (module.build_id_size)
        return tim_hash_text((const char *) module.build_id, module.build_id_size);
    struct stat status = { 0 };
    TIM_SYSCALL(newfstatat, AT_FDCWD, "/proc/self/exe", &status, 0);
    return tim_hash_pair(tim_hash_pair((uint64_t) status.st_size, (uint64_t) status.st_mtim.tv_sec),
                         (uint64_t) status.st_mtim.tv_nsec);
}

/* The list that the loader keeps for debuggers. The program's segments have been read. */
static uintptr_t first_link_map(uintptr_t program_base)
{
    const tim_elf_segment *dynamic = find_segment(PT_DYNAMIC);
    const ElfW(Dyn) *entry = dynamic ? (const void *) (program_base + dynamic->p_vaddr) : NULL;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_DEBUG)
        entry++;
    struct r_debug debug;
    return entry && entry->d_tag == DT_DEBUG && COPY(debug, entry->d_un.d_ptr)
               ? (uintptr_t) debug.r_map
               : 0;
}

static struct link_map nearest_link_map(uintptr_t first, uintptr_t address)
{
    struct link_map nearest = { 0 };
    struct link_map map = { .l_next = (struct link_map *) first };
    for (int i = 0; i < MOST_OBJECTS && map.l_next && COPY(map, (uintptr_t) map.l_next); i++)
        if (map.l_addr <= address && map.l_addr > nearest.l_addr)
            nearest = map;
    return nearest;
}

static bool read_link(const char *link)
{
    long length = TIM_SYSCALL(readlinkat, AT_FDCWD, link, scratch.path, sizeof scratch.path - 1);
    if (length > 0)
        scratch.path[length] = '\0';
    return length > 0;
}

/* The loader keeps a name as it was given, and the program may have changed directory since. */
static void find_path(const struct tim_module *module, const char *given)
{
    size_t length = tim_memory_copy(scratch.path, (uintptr_t) given, sizeof scratch.path - 1);
    scratch.path[length] = '\0';
    if (scratch.path[0] == '/')
        return;
    char link[64];
    snprintf(link, sizeof link, "/proc/self/map_files/%zx-%zx",
             (size_t) (module->start - module->start % tim_page_size()),
             (size_t) TIM_ROUND_UP(module->end, tim_page_size()));
    if (!read_link(link) && !given)
        read_link("/proc/self/exe");
}

static bool identify(uintptr_t address, struct tim_module *module)
{
    *module = describe_program();
    if (holds(module, address)) {
        module->is_permanent = true;
        find_path(module, NULL);
        return true;
    }
    uintptr_t first = first_link_map(module->base);
    *module = describe_shared(getauxval(AT_SYSINFO_EHDR));
    if (holds(module, address)) {
        module->is_permanent = true;
        snprintf(scratch.path, sizeof scratch.path, "[vdso]");
        return true;
    }
    struct link_map map = nearest_link_map(first, address);
    *module = describe_shared(map.l_addr);
    if (!holds(module, address))
        return false;
    module->mark_hash = hash_bytes(module->mark, module->mark_size);
    find_path(module, map.l_name);
    return true;
}

/* A reader that stands on a module while it changes lists goes on into the other list. That is
 * harmless, since it checks each module that it finds. */
static void move(struct tim_module **place, struct tim_module **list)
{
    struct tim_module *module = *place;
    TIM_PUBLISH(*place, module->next);
    TIM_PUBLISH(module->next, *list);
    TIM_PUBLISH(*list, module);
}

static struct tim_module *discover(struct tim_memory_probe *probe, uintptr_t address)
{
    for (struct tim_module **place = &loaded; *place;) {
        if (!holds(*place, address))
            place = &(*place)->next;
        else if (is_still_loaded(*place, probe))
            return *place;
        else
            move(place, &unloaded);
    }
    struct tim_module found;
    if (!identify(address, &found))
        return NULL;
    for (struct tim_module **place = &unloaded; *place; place = &(*place)->next) {
        if ((*place)->base == found.base && (*place)->mark_hash == found.mark_hash) {
            move(place, &loaded);
            return loaded;
        }
    }
    struct tim_module *module = tim_allocate_forever(sizeof *module);
    if (!module || !(found.path = tim_copy_forever(scratch.path)))
        return NULL;
    found.next = loaded;
    *module = found;
    TIM_PUBLISH(loaded, module);
    return module;
}

/* Looking through the loader's list takes a system call for each object. So where it has found
 * nothing, as in generated code, it is repeated only now and then. */
static bool is_worth_a_look(uintptr_t address, bool has_failed)
{
    static uint8_t rests[256];
    uint8_t *rest = &rests[tim_hash_pair(address >> 16, 0) % TIM_COUNT_OF(rests)];
    uint8_t left = TIM_LOAD(*rest);
    if (has_failed || left)
        TIM_STORE(*rest, has_failed ? 63 : left - 1);
    return !left;
}

struct tim_module *tim_module_at(struct tim_module_search *search, uintptr_t address)
{
    for (size_t i = 0; i < TIM_MIN(search->count, TIM_COUNT_OF(search->found)); i++)
        if (holds(search->found[i], address))
            return search->found[i];
    struct tim_module *module = TIM_ACQUIRE(loaded);
    while (module && !holds(module, address))
        module = TIM_ACQUIRE(module->next);
    if (!module && !is_worth_a_look(address, false))
        return NULL;
    if (!module || !is_still_loaded(module, &search->probe)) {
        if (tim_must_not_wait)
            return NULL;
        tim_lock();
        module = discover(&search->probe, address);
        tim_unlock();
    }
    if (module)
        search->found[search->count++ % TIM_COUNT_OF(search->found)] = module;
    else
        is_worth_a_look(address, true);
    return module;
}
