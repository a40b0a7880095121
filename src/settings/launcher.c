/* What the launcher of a parallel job says of this process. See settings/launch.h. */
#include "settings/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/compiler.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/process.h"
#include "settings/variables.h"

#define MOST_ANCESTORS 16
#define HYDRA_PROXY "(hydra_pmi_proxy)"

struct place {
    int rank;
    int size;
};

enum launcher {
    OPEN_MPI,
    FLUX,
    PMI,
    SLURM,
    NO_LAUNCHER
};

/* Slurm is last because an mpirun inside a job passes on its own SLURM_PROCID. The size is the
 * step's: a batch script has a SLURM_PROCID and a SLURM_NTASKS too, and is one task. */
static const char launchers[NO_LAUNCHER][2][24] = {
    [OPEN_MPI] = { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
    [FLUX] = { "FLUX_TASK_RANK", "FLUX_JOB_SIZE" },
    [PMI] = { "PMI_RANK", "PMI_SIZE" },
    [SLURM] = { "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
};

static struct place from_mpi;

/* -1 unless the variable is a plain number. */
static int number_in(const char *variable)
{
    const char *text = tim_variable(variable);
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (digits == 0 || digits > 9 || text[digits])
        return -1;
    int number = 0;
    for (; *text; text++)
        number = number * 10 + (*text - '0');
    return number;
}

bool tim_launch_has_launcher(void)
{
    for (size_t i = 0; i < TIM_COUNT_OF(launchers); i++) {
        const char *size = getenv(launchers[i][1]);
        if (size && strcmp(size, "1") != 0)
            return true;
    }
    return false;
}

static enum launcher find_launcher(struct place *place)
{
    for (enum launcher launcher = 0; launcher < NO_LAUNCHER; launcher++) {
        *place =
            (struct place){ number_in(launchers[launcher][0]), number_in(launchers[launcher][1]) };
        if (place->size > 1 && place->rank >= 0 && place->rank < place->size)
            return launcher;
    }
    *place = (struct place){ -1, 1 };
    return NO_LAUNCHER;
}

static struct place find_place(void)
{
    struct place place;
    if ((place.size = TIM_ACQUIRE(from_mpi.size)))
        place.rank = from_mpi.rank;
    else
        find_launcher(&place);
    return place;
}

void tim_launch_set_place(int rank, int size)
{
    from_mpi.rank = rank;
    TIM_PUBLISH(from_mpi.size, size);
}

int tim_launch_rank(void)
{
    return find_place().rank;
}

int tim_launch_size(void)
{
    return find_place().size;
}

static uint64_t hash_of(const char *text)
{
    return text ? tim_hash_text(text, strcspn(text, " ")) : 0;
}

/* Hydra puts no name into the environment. All its proxies are told one address to report to; on a
 * single node, the proxy itself tells better, since ports are used again. 0 under another launcher.
 */
static TIM_COLD uint64_t ask_hydra(int size)
{
    static char text[1024]; /* under tim_lock */

    char path[40];
    long pid = getppid();
    for (int level = 0; level < MOST_ANCESTORS && pid > 1; level++) {
        snprintf(path, sizeof path, "/proc/%ld/stat", pid);
        const char *rest =
            tim_file_read_text(path, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
        if (!rest || !strstr(text, HYDRA_PROXY)) {
            pid = rest ? strtol(rest + strlen(") S"), NULL, 10) : 0;
            continue;
        }
        for (int field = 2; rest && field < 22; field++) /* its start */
            rest = strchr(rest + 1, ' ');
        uint64_t proxy = tim_hash_pair(hash_of(rest ? rest + 1 : NULL), (uint64_t) pid);
        snprintf(path, sizeof path, "/proc/%ld/cmdline", pid);
        ssize_t length = tim_file_read_text(path, text, sizeof text);
        const char *port =
            length > 0 ? memmem(text, (size_t) length, "--control-port", sizeof "--control-port")
                       : NULL;
        if (port && number_in("MPI_LOCALNRANKS") != size)
            return hash_of(port + sizeof "--control-port");
        tim_boot_id(text);
        return tim_hash_pair(proxy, hash_of(text));
    }
    return 0;
}

static uint64_t name_of_pmi_launch(int size)
{
    static uint64_t hash;
    static bool has_asked;

    tim_lock();
    if (!has_asked)
        hash = tim_variable("PALS_APID") ? hash_of(tim_variable("PALS_APID")) : ask_hydra(size);
    has_asked = true;
    tim_unlock();
    return hash;
}

bool tim_launch_name(char name[TIM_LAUNCH_NAME_SIZE])
{
    struct place place;
    enum launcher launcher = find_launcher(&place);
    const char *space = tim_variable("PMIX_NAMESPACE");
    const char *key = tim_variable(TIM_OPEN_MPI_KEY);
    uint64_t hash = launcher == OPEN_MPI && (space || key)
                        ? tim_hash_pair(hash_of(space), hash_of(key))
                    : launcher == FLUX ? hash_of(tim_variable("FLUX_JOB_ID"))
                                       : 0;
    const char *job = tim_variable("SLURM_JOB_ID");
    int step = number_in("SLURM_STEP_ID");
    if (!hash && job && step >= 0 && number_in("SLURM_STEP_NUM_TASKS") > 1) {
        snprintf(name, TIM_LAUNCH_NAME_SIZE, "slurm-%s.%d", job, step);
        return true;
    }
    hash = launcher == PMI ? name_of_pmi_launch(place.size) : hash;
    snprintf(name, TIM_LAUNCH_NAME_SIZE, "mpi-%016llx", (unsigned long long) hash);
    name[hash ? strlen(name) : 0] = '\0';
    return false;
}

uint64_t tim_launch_hash(void)
{
    char name[TIM_LAUNCH_NAME_SIZE];
    tim_launch_name(name);
    return *name ? hash_of(name) : 0;
}
