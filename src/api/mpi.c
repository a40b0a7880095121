#include "api/mpi.h"

#include <dlfcn.h>
#include <errno.h>

#include "api/core.h"
#include "base/log.h"
#include "base/runner.h"
#include "build_options.h"
#include "instrument/mpi_library.h"
#include "intercept/hook.h"
#include "os/fork.h"
#include "os/objects.h"
#include "record/source.h"
#include "settings/launch.h"
#include "settings/settings.h"

#define MPI_SUCCESS 0 /* in every MPI */

static const struct timemory_mpi_adapter *adapter;
static bool has_looked; /* at whether hooks are wanted */
static bool is_hooked;

/* False, after one notice for the job, if there is none for this MPI. */
static bool load_adapter(void)
{
    static bool has_tried;

    if (TIM_EXCHANGE(has_tried, true))
        return TIM_ACQUIRE(adapter) != NULL;
    int saved_errno = errno;
    const char *problem =
        TIM_USE_MPI ? "the adapter belongs to another release" : TIM_USE_MPI_REASON;
    void *library = TIM_USE_MPI ? tim_mpi_open("timemory-mpi", &problem) : NULL;
    const struct timemory_mpi_adapter *found =
        library ? dlsym(library, "timemory_mpi_adapter") : NULL;
    if (found && found->version == TIMEMORY_UNSTABLE_VERSION)
        TIM_PUBLISH(adapter, found);
    else if (tim_launch_rank() == 0 ||
             (tim_launch_rank() < 0 &&
              (tim_setting_flag(TIM_SETTING_MPI_INIT) || tim_setting_flag(TIM_SETTING_MPIP))))
        tim_warn("no adapter for this MPI: %s. Its calls are not measured. Each rank keeps its own "
                 "file, and 'timemory report' merges them. An adapter is built for each MPI whose "
                 "mpicc is installed (package libopenmpi-dev or libmpich-dev)",
                 problem);
    errno = saved_errno;
    return adapter != NULL;
}

static int initialize_mpi(uintptr_t argc, uintptr_t argv, uintptr_t level, int *provided,
                          struct tim_link *link)
{
    if (load_adapter() && !adapter->before_init(provided))
        return MPI_SUCCESS;
    int (*original)(uintptr_t, uintptr_t, uintptr_t, int *) = tim_link_original(link);
    int result = original(argc, argv, level, provided);
    int saved_errno = errno;
    if (adapter)
        adapter->attach();
    if (result == MPI_SUCCESS && tim_setting_flag(TIM_SETTING_USE_MPI_INIT))
        tim_api_initialize_once(-1, NULL);
    errno = saved_errno;
    return result;
}

static int init_hook(uintptr_t argc, uintptr_t argv, uintptr_t third, uintptr_t fourth,
                     uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    return initialize_mpi(argc, argv, 0, NULL, link);
}

static int init_thread_hook(uintptr_t argc, uintptr_t argv, uintptr_t level, int *provided,
                            uintptr_t fifth, struct tim_link *link)
{
    (void) fifth;
    return initialize_mpi(argc, argv, level, provided, link);
}

static int finalize_hook(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                         uintptr_t fifth, struct tim_link *link)
{
    (void) first, (void) second, (void) third, (void) fourth, (void) fifth;
    if (TIM_ACQUIRE(adapter) && !adapter->before_finalize())
        return MPI_SUCCESS;
    return ((int (*)(void)) tim_link_original(link))();
}

/* The rank that aborts is the one whose profile tells most, and it may be mapped out of reach. */
static int abort_hook(uintptr_t communicator, uintptr_t code, uintptr_t third, uintptr_t fourth,
                      uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    tim_api_save_profile();
    return ((int (*)(uintptr_t, uintptr_t)) tim_link_original(link))(communicator, code);
}

#define HOOK(name, hook_function)                                                      \
    {                                                                                  \
        .symbol = (name), .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_PROCESS, \
        .function = (void (*)(void))(hook_function)                                    \
    }
/* Every Fortran binding ends in one of the two C names, and a profiling tool passes both. */
#define HOOKS(name, hook_function) HOOK(name, hook_function), HOOK("P" name, hook_function)

static void add_hooks(void)
{
    static const struct tim_hook hooks[] = {
        HOOKS("MPI_Init", init_hook),
        HOOKS("MPI_Init_thread", init_thread_hook),
        HOOKS("MPI_Finalize", finalize_hook),
        HOOKS("MPI_Abort", abort_hook),
    };

    if (!TIM_USE_GOTCHA && tim_setting_flag(TIM_SETTING_MPIP))
        tim_warn("MPI's calls are not measured: " TIM_USE_GOTCHA_REASON);
    if (!tim_hooks_are_possible() || TIM_EXCHANGE(is_hooked, true))
        return;
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
    tim_hooks_apply();
}

/* A library that Python has loaded is not told of later ones, but the hooks follow the loader. So
 * under a launcher they are added before there is an MPI. */
static bool may_have_mpi(void)
{
    static bool has_read_environment;

    return (tim_mpi_is_loaded() ||
            (!TIM_EXCHANGE(has_read_environment, true) && tim_launch_has_launcher())) &&
           !tim_objects_first_note(TIM_COMMAND_NOTE);
}

void tim_mpi_notice_library(void)
{
    if (TIM_LOAD(has_looked) || !may_have_mpi() || TIM_EXCHANGE(has_looked, true))
        return;
    int saved_errno = errno;
    if (!tim_settings_were_read())
        tim_settings_read_environment();
    if (tim_setting_flag(TIM_SETTING_LIBRARY_CTOR) || tim_api_is_initialized())
        add_hooks();
    errno = saved_errno;
}

static void attach_if_initialized(void)
{
    if (tim_mpi_was_initialized() && load_adapter())
        adapter->attach();
}

void tim_mpi_catch_up(void)
{
    if (TIM_LOAD(is_hooked))
        attach_if_initialized();
}

void tim_mpi_follow_initialization(void)
{
    if (tim_fork_is_child())
        return;
    bool starts_mpi = tim_setting_flag(TIM_SETTING_MPI_INIT);
    tim_mpi_notice_library();
    /* With hooks in place, an MPI that runs unseen is one that OpenSHMEM uses inside. */
    if (TIM_LOAD(has_looked) && !TIM_LOAD(is_hooked)) {
        add_hooks();
        attach_if_initialized();
    }
    if (starts_mpi && tim_mpi_is_loaded() && load_adapter())
        adapter->start();
}

static void follow_settings(void)
{
    if (TIM_ACQUIRE(adapter))
        adapter->follow_settings();
}

const struct tim_source tim_source_mpi = {
    .variable = "TIMEMORY_MPIP",
    .follow_settings = follow_settings,
};

void tim_mpi_precede_finalization(void)
{
    if (TIM_ACQUIRE(adapter) && tim_setting_flag(TIM_SETTING_MPI_FINALIZE))
        adapter->end();
}

int tim_mpi_gather(const void *bytes, size_t size, timemory_sink sink, void *context)
{
    return TIM_ACQUIRE(adapter) ? adapter->gather(bytes, size, sink, context) : 0;
}
