#include "object.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *) bytes)[i]) * 0x100000001b3;
    return hash;
}

bool tim_is_loaded_note(const struct dl_phdr_info *loaded, const ElfW(Phdr) * part)
{
    for (size_t i = 0; part->p_type == PT_NOTE && part->p_vaddr && i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *load = &loaded->dlpi_phdr[i];
        uint64_t offset = part->p_vaddr - load->p_vaddr;
        if (load->p_type == PT_LOAD && load->p_flags & PF_R && offset <= load->p_memsz &&
            part->p_memsz <= load->p_memsz - offset)
            return true;
    }
    return false;
}

static uint64_t identity_of(const struct dl_phdr_info *loaded)
{
    uint64_t hash = hash_bytes(1, loaded->dlpi_name, strlen(loaded->dlpi_name));
    hash = hash_bytes(hash, loaded->dlpi_phdr, loaded->dlpi_phnum * sizeof *loaded->dlpi_phdr);
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (tim_is_loaded_note(loaded, segment))
            hash = hash_bytes(hash, (const void *) (loaded->dlpi_addr + segment->p_vaddr),
                              segment->p_memsz);
    }
    return hash;
}

/* Without an interpreter of its own, the process was started as `ld.so program`. */
static char *executable_path(void)
{
    char *path = getauxval(AT_BASE) ? realpath("/proc/self/exe", NULL) : NULL;
    return path ? path : strdup(program_invocation_name);
}

struct tim_object *tim_object_create(const struct dl_phdr_info *loaded)
{
    struct tim_object *object = calloc(1, sizeof *object);
    if (!object)
        return NULL;
    object->is_executable =
        !loaded->dlpi_name[0] || (uintptr_t) loaded->dlpi_phdr == getauxval(AT_PHDR);
    object->path = object->is_executable ? executable_path() : strdup(loaded->dlpi_name);
    if (!object->path) {
        free(object);
        return NULL;
    }
    const char *slash = strrchr(object->path, '/');
    object->name = slash ? slash + 1 : object->path;
    object->base = loaded->dlpi_addr;
    object->identity = identity_of(loaded);
    object->start = UINTPTR_MAX;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uintptr_t start = object->base + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < object->start)
            object->start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > object->end)
            object->end = start + segment->p_memsz;
    }
    return object;
}

void tim_object_free(struct tim_object *object)
{
    if (!object)
        return;
    if (object->stubs)
        munmap(object->stubs, object->stubs_size);
    free(object->routines.items);
    free(object->hook_sites.items);
    free(object->names);
    free(object->path);
    free(object);
}

bool tim_object_is(const struct tim_object *object, const struct dl_phdr_info *loaded)
{
    return object->base == loaded->dlpi_addr && object->identity == identity_of(loaded);
}

struct tim_routine *tim_object_routine(const struct tim_object *object, uint64_t address)
{
    size_t low = 0;
    for (size_t high = object->routines.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (object->routines.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct tim_routine *found = low ? &object->routines.items[low - 1] : NULL;
    return found && (address == found->address || address - found->address < found->size) ? found
                                                                                          : NULL;
}
