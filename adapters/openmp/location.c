/* Names a parallel region by its file and line, or else by its function, once for each. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/gotcha.h>

#include "build_options.h"
#include "openmp.h"

#define PREFIX "ompt_parallel"
#define BUCKETS 1024

/* The loaded object that some code is in. */
struct place {
    uintptr_t code;
    uintptr_t base;
    const char *path;
};

struct site {
    const void *code;
    char *label;
    const struct site *next;
};

static const struct site *sites[BUCKETS];

__thread struct tim_place tim_next_region;

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

#if TIM_USE_LIBDW

#include <elfutils/libdwfl.h>

/* clang-format off */
#define FUNCTIONS(X)         \
    X(dwfl_begin)            \
    X(dwfl_report_elf)       \
    X(dwfl_report_end)       \
    X(dwfl_module_nextcu)    \
    X(dwarf_getsrclines)     \
    X(dwarf_onesrcline)      \
    X(dwarf_lineaddr)        \
    X(dwarf_lineendsequence) \
    X(dwarf_haspc)           \
    X(dwarf_getsrc_die)      \
    X(dwarf_linesrc)         \
    X(dwarf_lineno)          \
    X(dwfl_module_addrinfo)  \
    X(dwfl_end)
/* clang-format on */

static __thread struct {
#define DECLARE(name) __typeof__(name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
} dw;

/* libdw's own search would ask servers. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **path)
{
    (void) module, (void) data, (void) name, (void) base, (void) file, (void) link, (void) checksum,
        (void) path;
    return -1;
}

static bool load_libdw(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    bool is_loaded = library != NULL;
#define LOAD(name) is_loaded = is_loaded && (*(void **) &dw.name = dlsym(library, #name));
    FUNCTIONS(LOAD)
#undef LOAD
    if (!is_loaded)
        dlerror();
    return is_loaded;
}

/* A body without a prologue has several lines at its address, and the directive's is the first. */
static Dwarf_Line *first_line_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dw.dwarf_getsrclines(unit, &lines, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dw.dwarf_onesrcline(lines, i);
        Dwarf_Addr start;
        bool is_end;
        if (dw.dwarf_lineaddr(line, &start) == 0 && start == address &&
            dw.dwarf_lineendsequence(line, &is_end) == 0 && !is_end)
            return line;
    }
    return dw.dwarf_getsrc_die(unit, address);
}

/* Clang writes no index of addresses, so each unit is asked. */
static int name_in_module(char **label, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dw.dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *line =
            dw.dwarf_haspc(unit, address - bias) > 0 ? first_line_at(unit, address - bias) : NULL;
        const char *file = line ? dw.dwarf_linesrc(line, NULL, NULL) : NULL;
        int number;
        if (file && dw.dwarf_lineno(line, &number) == 0 && number > 0)
            return asprintf(label, PREFIX " %s:%d", last_part(file), number);
    }
    GElf_Off offset;
    GElf_Sym symbol;
    const char *function =
        dw.dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    /* Clang's ".omp_outlined." is the same in every file. */
    if (function && *function == '.')
        return -1;
    char *(*demangle)(const char *, char *, size_t *, int *) =
        function && strncmp(function, "_Z", 2) == 0 ? dlsym(RTLD_DEFAULT, "__cxa_demangle") : NULL;
    char *plain = demangle ? demangle(function, NULL, NULL, &(int){ 0 }) : NULL;
    int length =
        !function ? -1
        : offset  ? asprintf(label, PREFIX " %s+0x%zx", plain ? plain : function, (size_t) offset)
                  : asprintf(label, PREFIX " %s", plain ? plain : function);
    free(plain);
    return length;
}

/* The file is closed again, so that the program has all its descriptors. */
static int name_from_file(char **label, const struct place *object, const void *code)
{
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_debug_file };

    Dwfl *session = dw.dwfl_end || load_libdw() ? dw.dwfl_begin(&callbacks) : NULL;
    if (!session)
        return -1;
    const char *path = *object->path ? object->path : "/proc/self/exe";
    Dwfl_Module *module = dw.dwfl_report_elf(session, path, path, -1, object->base, true);
    dw.dwfl_report_end(session, NULL, NULL);
    int length = module ? name_in_module(label, module, (uintptr_t) code) : -1;
    dw.dwfl_end(session);
    return length;
}

#else

static int name_from_file(char **label, const struct place *object, const void *code)
{
    (void) label, (void) object, (void) code;
    return -1;
}

#endif

/* Without debug information the line is 0. */
static int name_from_source(char **label, const struct tim_source *source)
{
    const char *file = source && source->text && *source->text == ';' ? source->text + 1 : NULL;
    const char *function = file ? strchr(file, ';') : NULL;
    const char *line = function ? strchr(function + 1, ';') : NULL;
    long number = line ? strtol(line + 1, NULL, 10) : 0;
    if (number <= 0)
        return -1;
    const char *slash = memrchr(file, '/', (size_t) (function - file));
    file = slash ? slash + 1 : file;
    return asprintf(label, PREFIX " %.*s:%ld", (int) (function - file), file, number);
}

static int find_place(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void) size;
    struct place *place = argument;
    place->path = object->dlpi_name;
    place->base = object->dlpi_addr;
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD && place->code - place->base - at->p_vaddr < at->p_memsz)
            return 1;
    return 0;
}

/* NULL if nothing is known. */
static char *make_label(const void *code, const struct tim_source *source)
{
    char *label;
    if (name_from_source(&label, source) > 0)
        return label;
    Dl_info found;
    struct place object = { .code = (uintptr_t) code };
    if (!dladdr(code, &found) || !dl_iterate_phdr(find_place, &object))
        return NULL;
    return name_from_file(&label, &object, code) > 0 ||
                   asprintf(&label, PREFIX " %s+0x%zx", last_part(found.dli_fname),
                            (size_t) ((uintptr_t) code - object.base)) > 0
               ? label
               : NULL;
}

static const struct site *find(const struct site *const *bucket, const void *code)
{
    const struct site *site = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    while (site && site->code != code)
        site = site->next;
    return site;
}

/* Without a lock, whose holder could want the loader's while a library's constructor holds that and
 * runs a parallel region. Two threads may then both name a place. */
const char *tim_label_of_region(struct tim_place place)
{
    const void *code = place.code;
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    const struct site **bucket = &sites[(uintptr_t) code / 4 % BUCKETS];
    const struct site *known = find(bucket, code);
    struct site *site = known ? NULL : malloc(sizeof *site);
    if (site) {
        *site = (struct site){ code, make_label(code, place.source),
                               __atomic_load_n(bucket, __ATOMIC_RELAXED) };
        while (!__atomic_compare_exchange_n(bucket, &site->next, site, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED))
            continue;
        known = site;
    }
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return known && known->label ? known->label : PREFIX " (unknown)";
}
