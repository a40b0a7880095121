#include "instrument/mpi_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "intercept/scan.h"
#include "os/elf.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/tool.h"
#include "settings/settings.h"

struct search {
    unsigned long long loads; /* give up at once if the loader's count is still this */
    bool has_begun;
    const char *path; /* NULL if no MPI was found */
    const char *abi;  /* NULL if it is none that we know */
    int (*initialized)(int *flag);
};

/* Each name is one that programs of that ABI link to: MPI_COMM_WORLD and MPI_DUP_FN. */
static const char *abi_of(const struct tim_elf *object)
{
    return tim_elf_definition(object, "ompi_mpi_comm_world", NULL) ? "openmpi"
           : tim_elf_definition(object, "MPIR_Dup_fn", NULL)       ? "mpich"
                                                                   : NULL;
}

/* The first definition is the one that the program calls. A library that translates between two
 * ABIs has another MPI behind it, whose handles would mean nothing to it. Profiling tools may
 * define PMPI_Init too, but have no use for PMPI_Comm_f2c. */
static int examine(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void) size;
    struct search *search = argument;
    if (!search->has_begun && search->loads == info->dlpi_adds)
        return 1;
    search->has_begun = true;
    search->loads = info->dlpi_adds;
    struct tim_elf object;
    tim_elf_read(&object, info);
    if (!object.symbols || !object.names || !tim_elf_definition(&object, "PMPI_Init", NULL))
        return 0;
    search->path = object.path;
    search->abi = abi_of(&object);
    const tim_elf_symbol *symbol = tim_elf_definition(&object, "PMPI_Initialized", NULL);
    search->initialized = symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
                              ? (int (*)(int *))(object.base + symbol->st_value)
                              : NULL;
    return search->abi || tim_elf_definition(&object, "PMPI_Comm_f2c", NULL);
}

bool tim_mpi_is_loaded(void)
{
    static unsigned long long loads_without;

    struct search search = { .loads = TIM_LOAD(loads_without) };
    tim_scan_visit(examine, &search);
    if (!search.path)
        TIM_STORE(loads_without, search.loads);
    return search.path != NULL;
}

bool tim_mpi_was_initialized(void)
{
    struct search mpi = { 0 };
    tim_scan_visit(examine, &mpi);
    int flag = 0;
    return mpi.initialized && mpi.initialized(&flag) == 0 && flag;
}

static void *open_for(const struct search *mpi, const char *name, const char **problem)
{
    const char *abi = mpi->abi ? mpi->abi : tim_setting_text(TIM_SETTING_MPI_ABI);
    if (!*abi) {
        *problem = "its ABI is neither Open MPI's nor MPICH's, and TIMEMORY_MPI_ABI names none";
        return NULL;
    }
    /* Our library does not link an MPI, and Python loads one where no other library sees it. */
    if (mpi->path[0])
        dlopen(mpi->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    char file[NAME_MAX + 1];
    snprintf(file, sizeof file, "lib%s-%s.so", name, abi);
    void *library = tim_tool_open(file);
    if (!library)
        *problem = dlerror();
    return library;
}

void *tim_mpi_open(const char *name, const char **problem)
{
    struct search mpi = { 0 };
    tim_scan_visit(examine, &mpi);
    if (!mpi.path || tim_is_set_id()) {
        *problem = mpi.path ? "a set-uid program loads no adapter" : "no MPI library is loaded";
        return NULL;
    }
    if (!tim_settings_were_read())
        tim_settings_read_environment();
    tim_hooks_suppressed++;
    void *library = open_for(&mpi, name, problem);
    tim_hooks_suppressed--;
    return library;
}
