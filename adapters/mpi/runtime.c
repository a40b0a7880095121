/* Follows MPI's life, and starts or ends it where the settings say so. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <timemory/gotcha.h>

#include "../common/basics.h"
#include "adapter.h"

static pid_t owner; /* the process that attached; a forked child has no part in MPI */
static bool was_started_here;
static bool was_ended_here;
static bool was_enabled; /* the others wait also for a rank that has switched itself off since */
static int rank, size;

/* At most thread levels, no other thread may call MPI. */
static bool is_ours_to_call(void)
{
    int initialized = 0;
    int finalized = 1;
    int is_main = 0;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    return initialized && !finalized && PMPI_Is_thread_main(&is_main) == MPI_SUCCESS && is_main;
}

static bool is_finalizing;

static void merge_once(void)
{
    static bool has_merged;

    if (has_merged || getpid() != owner || size < 2 || !(was_enabled || tim_is_on("ENABLED")))
        return;
    has_merged = true;
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    tim_reduce(rank, size);
    timemory_gotcha_suppress(false);
    errno = saved_errno;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. So what other
 * libraries do in theirs is measured. */
static int on_deletion(MPI_Comm communicator, int key, void *value, void *state)
{
    (void) communicator, (void) key, (void) value, (void) state;
    is_finalizing = true;
    if (tim_is_on("MPI_FINALIZE_COMM_KEYVAL"))
        merge_once();
    return MPI_SUCCESS;
}

static bool before_finalize(void)
{
    if (was_ended_here)
        return false;
    if (tim_is_on("MPI_FINALIZE_GOTCHA_WRAPPER") && is_ours_to_call())
        merge_once();
    is_finalizing = true;
    return true;
}

static void end(void)
{
    if (getpid() != owner || is_finalizing || !is_ours_to_call())
        return;
    before_finalize();
    PMPI_Finalize();
    was_ended_here = true;
}

/* timemory finalizes itself in a destructor, when MPI's libraries may have run theirs. */
__attribute__((unused)) static void end_at_exit(int status, void *unused)
{
    (void) unused;
    /* A rank that fails is to take the job with it, and not to wait for the others. */
    if (status == EXIT_SUCCESS && tim_is_on("MPI_FINALIZE"))
        end();
}

static void attach(void)
{
    tim_calls_end_init();
    if (owner || !is_ours_to_call())
        return;
    owner = getpid();
    was_enabled = tim_is_on("ENABLED");
    timemory_gotcha_suppress(true);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > 1)
        tim_recorder()->rank_join(rank, size);
    tim_peers_prepare();
    tim_calls_follow_settings();
    int key;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &key, NULL) == MPI_SUCCESS)
        PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
#ifdef __GLIBC__ /* musl tells no handler the status */
    on_exit(end_at_exit, NULL);
#endif
    timemory_gotcha_suppress(false);
}

static int wanted_level(void)
{
    static const struct {
        const char *name;
        int level;
    } levels[] = {
        { "", MPI_THREAD_MULTIPLE },         { "single", MPI_THREAD_SINGLE },
        { "funneled", MPI_THREAD_FUNNELED }, { "serialized", MPI_THREAD_SERIALIZED },
        { "multiple", MPI_THREAD_MULTIPLE },
    };

    const char *name = timemory_setting_get("MPI_THREAD_TYPE");
    for (size_t i = 0; i < TIM_COUNT_OF(levels); i++)
        if (strcasecmp(name, levels[i].name) == 0)
            return levels[i].level;
    tim_recorder()->warn(
        "TIMEMORY_MPI_THREAD_TYPE: '%s' is not single, funneled, serialized or multiple; "
        "using multiple",
        name);
    return MPI_THREAD_MULTIPLE;
}

static bool is_initializing;

static void start(void)
{
    int initialized = 0;
    PMPI_Initialized(&initialized);
    if (initialized || is_initializing)
        return;
    int provided;
    int result = tim_is_on("MPI_THREAD") ? PMPI_Init_thread(NULL, NULL, wanted_level(), &provided)
                                         : PMPI_Init(NULL, NULL);
    was_started_here = result == MPI_SUCCESS;
    attach();
}

static bool before_init(int *provided)
{
    is_initializing = true;
    if (was_started_here && provided)
        PMPI_Query_thread(provided);
    if (!was_started_here)
        tim_calls_begin_init(provided ? "MPI_Init_thread" : "MPI_Init");
    return !was_started_here;
}

static int gather(const void *bytes, size_t count, timemory_sink sink, void *context)
{
    int finalized = 1;
    int level = MPI_THREAD_SINGLE;
    if (getpid() != owner || size < 2 || is_finalizing)
        return 0;
    PMPI_Finalized(&finalized);
    if (!finalized)
        PMPI_Query_thread(&level);
    return level >= MPI_THREAD_SERIALIZED || is_ours_to_call()
               ? tim_gather(bytes, count, sink, context)
               : 0;
}

TIMEMORY_VISIBLE const struct timemory_mpi_adapter timemory_mpi_adapter = {
    .version = TIMEMORY_UNSTABLE_VERSION,
    .before_init = before_init,
    .follow_settings = tim_calls_follow_settings,
    .attach = attach,
    .before_finalize = before_finalize,
    .start = start,
    .end = end,
    .gather = gather,
};
