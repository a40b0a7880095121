#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/basics.h"
#include "common/binding.h"
#include "common/switch.h"
#include "forward/process_age.h"

struct profiler_state {
    int enabled;
    time_t start_time;
    char profile_name[1024];
    int samples_gathered;
};

static struct {
    int (*ProfilerStartWithOptions)(const char *file, const void *options);
    void (*ProfilerStop)(void);
    void (*ProfilerGetCurrentState)(struct profiler_state *state);
    void (*ProfilerRegisterThread)(void);
} gperf;

static struct tim_binding binding = {
    .system = "gperftools' libprofiler",
    .files = "libprofiler.so.0:libprofiler.so",
    .remedy = "install it (package libgoogle-perftools4)",
    TIM_SYMBOLS(TIM_NEEDED(gperf, ProfilerStartWithOptions), TIM_NEEDED(gperf, ProfilerStop),
                TIM_NEEDED(gperf, ProfilerGetCurrentState),
                TIM_NEEDED(gperf, ProfilerRegisterThread)),
};

static const char *const execs[] = { "execl",  "execle",  "execlp",  "execv",   "execve",
                                     "execvp", "execvpe", "fexecve", "execveat" };

static char path[PATH_MAX];
static unsigned file_number;
static pid_t profiled_process;
static pid_t loading_thread;
static pid_t thread_in_exec; /* until its next marker shows that the exec has failed */

static const char *unavailable(void)
{
    return tim_look_for(&binding);
}

static bool has_timer_per_thread(void)
{
    return getenv("CPUPROFILE_PER_THREAD_TIMERS") || getenv("CPUPROFILE_TIMER_SIGNAL");
}

/* Otherwise its timer would run the program's handler, or end the program, and record nothing. */
static bool has_its_signal(void)
{
    struct sigaction action;
    Dl_info handler, profiler;
    return getenv("CPUPROFILE_TIMER_SIGNAL") || getenv("CPUPROFILE_REALTIME") ||
           (sigaction(SIGPROF, NULL, &action) == 0 &&
            dladdr((void *) action.sa_handler, &handler) &&
            dladdr((void *) gperf.ProfilerStop, &profiler) &&
            handler.dli_fbase == profiler.dli_fbase);
}

static int name_file(void)
{
    char stem[64];
    snprintf(stem, sizeof stem, "gperftools_cpu_profiler_%u", file_number);
    return -tim_recorder()->output_path(path, stem, ".dat");
}

static bool turn_on(void)
{
    const struct timemory_unstable *recorder = tim_recorder();
    struct profiler_state state;
    gperf.ProfilerGetCurrentState(&state);
    if (state.enabled) {
        recorder->warn("gperftools' CPU profiler is running already, and is left alone");
        return false;
    }
    if (!has_its_signal()) {
        recorder->warn("gperftools' CPU profiler needs SIGPROF, which the program uses; choose "
                       "another signal with CPUPROFILE_TIMER_SIGNAL");
        return false;
    }
    if (profiled_process != getpid()) {
        __atomic_store_n(&thread_in_exec, 0, __ATOMIC_RELAXED);
        file_number = 0;
        while (name_file() == 0 && tim_is_younger_than_process(path)) /* from before an exec */
            file_number++;
    }
    if (__atomic_load_n(&thread_in_exec, __ATOMIC_RELAXED)) {
        recorder->warn("gperftools' CPU profile misses regions while another thread calls exec");
        return false;
    }
    __atomic_store_n(&profiled_process, getpid(), __ATOMIC_RELAXED);
    int error = name_file();
    if (!error && gperf.ProfilerStartWithOptions(path, NULL))
        return true;
    recorder->warn("cannot write gperftools' CPU profile: %s", strerror(error ? error : errno));
    return false;
}

static void turn_off(void)
{
    struct profiler_state state;
    gperf.ProfilerGetCurrentState(&state);
    if (!state.enabled || strncmp(state.profile_name, path, sizeof state.profile_name - 1) != 0)
        return; /* the program has taken over */
    gperf.ProfilerStop();
    file_number += state.samples_gathered > 0; /* or a loop of short regions would fill the disk */
}

static struct tim_switch profiling = TIM_SWITCH(turn_on, turn_off, .is_per_process = true);

/* The timer outlives an exec, and its signal would end the new program. */
static bool before_exec(const uintptr_t *arguments, const void *caller)
{
    (void) arguments;
    (void) caller;
    if (getpid() == __atomic_load_n(&profiled_process, __ATOMIC_RELAXED)) { /* no vfork child */
        __atomic_store_n(&thread_in_exec, gettid(), __ATOMIC_RELAXED);
        tim_switch_turn_off(&profiling);
    }
    return false;
}

static void notice_failed_exec(void)
{
    pid_t thread = __atomic_load_n(&thread_in_exec, __ATOMIC_RELAXED);
    if (thread && thread == gettid()) {
        __atomic_store_n(&thread_in_exec, 0, __ATOMIC_RELAXED);
        tim_recorder()->warn("an exec has failed; gperftools' CPU profile goes on with the next "
                             "outermost region");
    }
}

/* The region of a wrapped exec begins after before_exec. */
static void start(struct timemory_instance *self)
{
    const char *label = self->label ? self->label + strspn(self->label, "_") : "";
    for (size_t i = 0; i < TIM_COUNT_OF(execs); i++)
        if (strcmp(label, execs[i]) == 0)
            return;
    notice_failed_exec();
    tim_switch_start(self);
}

static void stop(struct timemory_instance *self)
{
    notice_failed_exec();
    tim_switch_stop(self);
}

static const char *prepare(struct timemory_component *component)
{
    (void) component;
    loading_thread = dlsym(RTLD_DEFAULT, "ProfilerStop") ? getpid() : gettid();
    const char *reason = tim_bind(&binding);
    for (size_t i = 0; !reason && i < TIM_COUNT_OF(execs); i++)
        tim_recorder()->observe(execs[i], before_exec);
    return reason;
}

/* Each call adds a timer, and the thread that loaded the library has one. */
static void thread_init(const struct timemory_component *component)
{
    (void) component;
    if (has_timer_per_thread() && gettid() != loading_thread)
        gperf.ProfilerRegisterThread();
}

const struct timemory_adapted tim_gperftools_cpu_profiler = {
    .component = { .name = "gperftools_cpu_profiler",
                   .unavailable = unavailable,
                   .thread_init = thread_init,
                   TIM_SWITCHES_WITH(profiling, TIM_OUTERMOST, start, stop) },
    .prepare = prepare,
};
