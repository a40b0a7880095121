#include "sources.h"
#include "build_options.h"

#if TIM_USE_LIBDW

#include <dlfcn.h>
#include <elfutils/libdw.h>

#define FUNCTIONS(X) \
    X(dwarf_begin_elf) X(dwarf_get_units) X(dwarf_diename) X(dwarf_ranges) X(dwarf_end)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
    bool is_loaded;
} dw;

void tim_sources_prepare(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    dw.is_loaded = library != NULL;
#define LOAD(name) dw.is_loaded = dw.is_loaded && (*(void **) &dw.name = dlsym(library, #name));
    FUNCTIONS(LOAD)
#undef LOAD
    if (!dw.is_loaded)
        tim_recorder->warn("source files are not known, only libraries: %s", dlerror());
}

static void name_range(struct tim_object *object, uint64_t start, uint64_t end, const char *name)
{
    const struct tim_routine *last = object->routines.items + object->routines.count;
    for (struct tim_routine *routine = tim_object_routine(object, start);
         routine && routine < last && routine->address < end; routine++)
        routine->source = routine->source ? routine->source : name;
}

void *tim_sources_find(struct tim_object *object, const struct tim_file *file)
{
    Dwarf *dwarf =
        dw.is_loaded ? dw.dwarf_begin_elf(file->debug ? file->debug : file->elf, DWARF_C_READ, NULL)
                     : NULL;
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf && dw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dw.dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
            name_range(object, start, end, dw.dwarf_diename(&die));
    }
    return dwarf;
}

void tim_sources_free(void *sources)
{
    if (sources)
        dw.dwarf_end(sources);
}

#else

void tim_sources_prepare(void)
{
    tim_recorder->warn("source files are not known, only libraries: " TIM_USE_LIBDW_REASON);
}

void *tim_sources_find(struct tim_object *object, const struct tim_file *file)
{
    (void) object, (void) file;
    return NULL;
}

void tim_sources_free(void *sources)
{
    (void) sources;
}

#endif
