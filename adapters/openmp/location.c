/* Names a parallel region by its file and line, or else by its function, once for each. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "openmp.h"

#define PREFIX "ompt_parallel"
#define BUCKETS 1024

struct site {
    const void *code;
    char *label;
    const struct site *next;
};

static const struct site *sites[BUCKETS];

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

#ifdef TIM_HAVE_LIBDW

#include <elfutils/libdwfl.h>

#define FUNCTIONS(X)      \
    X(dwfl_begin)         \
    X(dwfl_report_elf)    \
    X(dwfl_report_end)    \
    X(dwfl_module_nextcu) \
    X(dwarf_haspc)        \
    X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwfl_module_addrinfo) X(dwfl_end)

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

/* Clang writes no index of addresses, so each unit is asked. */
static int name_in_module(char **label, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dw.dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *line = dw.dwarf_haspc(unit, address - bias) > 0
                               ? dw.dwarf_getsrc_die(unit, address - bias)
                               : NULL;
        const char *file = line ? dw.dwarf_linesrc(line, NULL, NULL) : NULL;
        int number;
        if (file && dw.dwarf_lineno(line, &number) == 0 && number > 0)
            return asprintf(label, PREFIX " %s:%d", last_part(file), number);
    }
    GElf_Off offset;
    GElf_Sym symbol;
    const char *function =
        dw.dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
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
static int name_from_file(char **label, const struct link_map *object, const void *code)
{
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_debug_file };

    Dwfl *session = dw.dwfl_end || load_libdw() ? dw.dwfl_begin(&callbacks) : NULL;
    if (!session)
        return -1;
    const char *path = *object->l_name ? object->l_name : "/proc/self/exe";
    Dwfl_Module *module = dw.dwfl_report_elf(session, path, path, -1, object->l_addr, true);
    dw.dwfl_report_end(session, NULL, NULL);
    int length = module ? name_in_module(label, module, (uintptr_t) code) : -1;
    dw.dwfl_end(session);
    return length;
}

#else

static int name_from_file(char **label, const struct link_map *object, const void *code)
{
    (void) label, (void) object, (void) code;
    return -1;
}

#endif

/* NULL if nothing is known. */
static char *make_label(const void *code)
{
    char *label;
    Dl_info found;
    struct link_map *object;
    if (!dladdr1(code, &found, (void **) &object, RTLD_DL_LINKMAP))
        return NULL;
    return name_from_file(&label, object, code) > 0 ||
                   asprintf(&label, PREFIX " %s+0x%zx", last_part(found.dli_fname),
                            (size_t) ((uintptr_t) code - object->l_addr)) > 0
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
const char *tim_label_of_region(const void *code)
{
    const struct site **bucket = &sites[(uintptr_t) code / 4 % BUCKETS];
    const struct site *known = find(bucket, code);
    struct site *site = known ? NULL : malloc(sizeof *site);
    if (site) {
        *site = (struct site){ code, make_label(code), __atomic_load_n(bucket, __ATOMIC_RELAXED) };
        while (!__atomic_compare_exchange_n(bucket, &site->next, site, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED))
            continue;
        known = site;
    }
    return known && known->label ? known->label : PREFIX " (unknown)";
}
