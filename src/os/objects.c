#include "os/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

#include "os/compiler.h"
#include "os/elf.h"
#include "os/libc.h"
#include "os/own_calls.h"

struct search {
    const void *wanted;
    const void *found;
    uintptr_t segment_start;
    size_t segment_size;
};

static const void *search_notes(const char *at, size_t size, size_t alignment, const char *name)
{
    for (const char *end = at + size; end - at >= (ptrdiff_t) sizeof(ElfW(Nhdr));) {
        const ElfW(Nhdr) *note = (const void *) at;
        const char *contents = at + TIM_ROUND_UP(sizeof *note + note->n_namesz, alignment);
        at = contents + TIM_ROUND_UP((size_t) note->n_descsz, alignment);
        if (at <= end && note->n_descsz == sizeof(int32_t) && note->n_namesz == strlen(name) + 1 &&
            memcmp(note + 1, name, note->n_namesz) == 0)
            return contents + *(const int32_t *) (const void *) contents;
    }
    return NULL;
}

static int find_note(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void) size;
    struct search *search = argument;
    for (int i = 0; i < object->dlpi_phnum && !search->found; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE &&
            tim_elf_is_loaded(object->dlpi_phdr, object->dlpi_phnum, segment))
            search->found =
                search_notes((const char *) (object->dlpi_addr + segment->p_vaddr),
                             segment->p_memsz, segment->p_align == 8 ? 8 : 4, search->wanted);
    }
    return search->found != NULL;
}

const void *tim_objects_first_note(const char *name)
{
    struct search search = { .wanted = name };
    dl_iterate_phdr(find_note, &search);
    return search.found;
}

static int find_libc(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void) size;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            start = TIM_MIN(start, object->dlpi_addr + segment->p_vaddr);
            end = TIM_MAX(end, object->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    /* Unlike the address of a function, that of this text is in libc however we were linked. */
    uintptr_t inside = (uintptr_t) TIM_TEXT_IN_LIBC;
    if (inside < start || inside >= end)
        return 0;
    *(struct tim_address_range *) argument = (struct tim_address_range){ start, end - start };
    return 1;
}

struct tim_address_range tim_objects_libc_range(void)
{
    struct tim_address_range range = { 0 };
    dl_iterate_phdr(find_libc, &range);
    return range;
}

static int find_file(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void) size;
    struct search *search = argument;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t) search->wanted - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            *search = (struct search){ search->wanted, tim_elf_path(object),
                                       object->dlpi_addr + segment->p_vaddr, segment->p_memsz };
    }
    return search->found != NULL;
}

/* The first object is the program. */
static int check_interpreter(struct dl_phdr_info *object, size_t size, void *is_dynamic)
{
    (void) size;
    for (int i = 0; i < object->dlpi_phnum; i++)
        *(bool *) is_dynamic |= object->dlpi_phdr[i].p_type == PT_INTERP;
    return 1;
}

bool tim_objects_are_dynamic(void)
{
    bool is_dynamic = false;
    dl_iterate_phdr(check_interpreter, &is_dynamic);
    return is_dynamic;
}

const char *tim_objects_load(const char *path)
{
    if (getauxval(AT_SECURE))
        return "a set-uid program loads no plug-ins";
    /* There the plug-in would register with a copy of the library that cannot find ours. */
    if (!tim_objects_are_dynamic())
        return "a statically linked program loads no plug-ins; link the component into it";
    int saved_errno = errno;
    tim_hooks_suppressed++;
    const char *problem = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) ? NULL : dlerror();
    tim_hooks_suppressed--;
    errno = saved_errno;
    return problem;
}

const char *tim_objects_bind(const char *library, const char *const *names, size_t count,
                             void *functions)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return dlerror();
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(handle, names[i]);
        if (!function)
            return dlerror();
        memcpy((char *) functions + i * sizeof function, &function, sizeof function);
    }
    return NULL;
}

size_t tim_objects_segment(const void *address, uintptr_t *start)
{
    struct search search = { .wanted = address };
    dl_iterate_phdr(find_file, &search);
    *start = search.segment_start;
    return search.segment_size;
}

bool tim_objects_executable_defines(const char *symbol)
{
    /* Without PIE, an executable that takes a function's address stands in for it. */
    struct tim_elf object;
    return tim_elf_find(dlsym(RTLD_DEFAULT, symbol), &object) && !object.path[0] &&
           tim_elf_definition(&object, symbol, NULL);
}

void tim_objects_pin(const void *address)
{
    int saved_errno = errno;
    struct search search = { .wanted = address };
    dl_iterate_phdr(find_file, &search);
    const char *file = search.found;
    tim_hooks_suppressed++;
    if (file && file[0]) /* the executable has no name, and stays anyway */
        dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    tim_hooks_suppressed--;
    errno = saved_errno;
}
