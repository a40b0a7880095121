/* Waits for timem's command, samples it meanwhile, and takes its totals from the kernel. */
#include "cli/time.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/time_tree.h"
#include "os/clock.h"
#include <timemory/component.h>

#define NEVER INT64_MAX
#define LONGEST_PERIOD_NS 1e18
/* A search of /proc would be most of the cost of timing a very short command. */
#define FIRST_SEARCH_NS 10000000
#define NETWORK_READINGS (TIM_TIME_TREE_PEAK_RSS - TIM_TIME_NETWORK)
#define IO_READINGS 4

extern const struct timemory_component tim_component_network_stats;

static int64_t network_at_start[NETWORK_READINGS];
static bool has_network;

/* Its times count from the command's start. */
struct watch {
    const struct tim_time_options *options;
    struct tim_run *run;
    struct tim_time_result *result; /* its totals hold the highest readings so far */
    struct tim_time_tree tree;
    int64_t period_ns;
    int64_t next_sample_ns;
    int64_t next_search_ns;
};

void tim_time_prepare(const struct tim_time_options *options)
{
    if (options->use_sample)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    has_network = options->network_stats && tim_component_network_stats.read(network_at_start) == 0;
}

static int64_t age_of(const struct watch *watch)
{
    return tim_clock_ns(CLOCK_MONOTONIC) - watch->run->started_monotonic_ns;
}

static void read_network(int64_t *of)
{
    int64_t now[NETWORK_READINGS];
    bool known = has_network && tim_component_network_stats.read(now) == 0;
    for (int i = 0; i < NETWORK_READINGS; i++)
        of[TIM_TIME_NETWORK + i] = known ? now[i] - network_at_start[i] : TIM_TIME_UNKNOWN;
}

/* Returns how many bytes this itself has read, or a negative errno value. */
static ssize_t read_io(pid_t pid, int64_t io[IO_READINGS])
{
    static const char *const keys[] = { "rchar:", "read_bytes:", "wchar:", "write_bytes:" };
    char text[512];
    ssize_t length = tim_proc_text(pid, "io", text, sizeof text);
    for (int i = 0; i < IO_READINGS; i++)
        io[i] = tim_proc_field(text, keys[i]);
    return length;
}

static void keep_highest(struct watch *watch, const struct tim_time_sample *sample)
{
    int64_t *highest = watch->result->totals.of;
    for (int i = 0; i < TIM_TIME_READINGS; i++)
        highest[i] = TIM_MAX(highest[i], sample->of[i]);
    highest[TIM_TIME_CPU] = highest[TIM_TIME_USER] + highest[TIM_TIME_SYSTEM];
    highest[TIM_TIME_TREE_PEAK_RSS] =
        TIM_MAX(highest[TIM_TIME_PEAK_RSS], TIM_MAX(watch->tree.peak, watch->tree.largest_process));
}

/* The tree is searched more often than the period while the run is young, so that a short one's
 * peak is seen too, and less often where searching is slow. */
static void look(struct watch *watch, int64_t age, bool widely)
{
    struct tim_time_sample seen = { 0 };
    int64_t before = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t weighed_before = watch->tree.weighing.cost_ns;
    tim_time_tree_look(&watch->tree, widely, &seen);
    for (int i = TIM_TIME_READ_CHAR; i < TIM_TIME_TREE_PEAK_RSS; i++)
        seen.of[i] = TIM_TIME_UNKNOWN;
    keep_highest(watch, &seen);
    if (!widely)
        return;
    int64_t cost = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before -
                   (watch->tree.weighing.cost_ns - weighed_before);
    int64_t next = TIM_MIN(age + TIM_MAX(age / 4, FIRST_SEARCH_NS), watch->next_sample_ns);
    watch->next_search_ns = TIM_MAX(next, age + cost * TIM_TIME_REST_FACTOR);
}

/* The command's own process. Returns the whole state, with its memory as it is now. */
static struct tim_time_sample read_command(struct watch *watch, int64_t age)
{
    struct tim_time_sample sample = watch->result->totals;
    struct tim_task task = { .pid = watch->run->pid };
    bool has_memory = tim_task_read(&task) && task.mapped;
    sample.epoch_ns = tim_clock_ns(CLOCK_REALTIME);
    sample.of[TIM_TIME_WALL] = age;
    sample.of[TIM_TIME_PAGE_RSS] = has_memory ? task.resident : 0;
    sample.of[TIM_TIME_VIRTUAL_MEMORY] = has_memory ? task.mapped : 0;
    sample.of[TIM_TIME_TREE_RSS] = watch->tree.resident;
    keep_highest(watch, &sample);
    return sample;
}

static void record(struct watch *watch, struct tim_time_sample *sample)
{
    if (watch->options->debug)
        tim_inform("after %lld ms: %lld ms of CPU, %lld KB in the process, %lld KB in its tree",
                   (long long) sample->of[TIM_TIME_WALL] / 1000000,
                   (long long) sample->of[TIM_TIME_TREE_CPU] / 1000000,
                   (long long) sample->of[TIM_TIME_PAGE_RSS] / 1000,
                   (long long) sample->of[TIM_TIME_TREE_RSS] / 1000);
    if (!watch->options->output)
        return;
    read_io(watch->run->pid, sample->of + TIM_TIME_READ_CHAR);
    read_network(sample->of);
    tim_time_history_add(&watch->result->history, sample);
}

/* Returns how long there is until the next thing to do. */
static int64_t sample_if_due(struct watch *watch)
{
    int64_t age = age_of(watch);
    bool samples = age >= watch->next_sample_ns;
    bool searches = age >= watch->next_search_ns;
    if (samples) /* those that were missed, as while we were stopped, are not made up for */
        watch->next_sample_ns +=
            ((age - watch->next_sample_ns) / watch->period_ns + 1) * watch->period_ns;
    if (searches || (samples && age < FIRST_SEARCH_NS && watch->options->output))
        look(watch, age, searches);
    if (samples || searches) {
        struct tim_time_sample sample = read_command(watch, age);
        if (samples)
            record(watch, &sample);
    }
    return TIM_MIN(watch->next_sample_ns, watch->next_search_ns) - age_of(watch);
}

/* The pid of a child that has ended and is left unreaped; 0 if none has, -1 if there is none. */
static pid_t ended_child(idtype_t kind, pid_t pid)
{
    siginfo_t info = { 0 };
    return waitid(kind, (id_t) pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 ? info.si_pid : -1;
}

/* Returns whether there may be another. */
static bool reap_another_child(struct watch *watch)
{
    pid_t pid = ended_child(P_ALL, 0);
    if (pid > 0 && pid == tim_run_witness())
        tim_run_end_witness();
    else if (pid > 0 && pid != watch->run->pid)
        tim_time_tree_reap(&watch->tree, pid);
    return pid > 0;
}

static void wait_for_end(struct watch *watch)
{
    sigset_t all;
    sigfillset(&all);
    while (ended_child(P_PID, watch->run->pid) == 0) {
        siginfo_t info = { 0 };
        if (waitid(P_PID, (id_t) watch->run->pid, &info, WSTOPPED | WNOHANG) == 0 && info.si_pid)
            tim_run_stop_likewise(info.si_status);
        int64_t wait_ns = sample_if_due(watch);
        if (reap_another_child(watch) || wait_ns < 0)
            wait_ns = 0;
        wait_ns = TIM_MIN(wait_ns, INT32_MAX * TIM_NS_PER_SECOND);
        struct timespec timeout = { wait_ns / TIM_NS_PER_SECOND, wait_ns % TIM_NS_PER_SECOND };
        if (sigtimedwait(&all, &info, &timeout) > 0 && info.si_signo != SIGCHLD)
            tim_run_pass_on(watch->run, &info);
    }
}

/* Until it is reaped, the command's I/O can be read whole, though only by root. Others see it
 * added to their own. */
static void reap_command(struct tim_run *run, int64_t *io)
{
    int64_t before[IO_READINGS];
    ssize_t own = io && read_io(run->pid, io) <= 0 ? read_io(getpid(), before) : 0;
    wait4(run->pid, &run->status, 0, &run->usage);
    run->has_ended = true;
    if (own <= 0 || read_io(getpid(), io) <= 0)
        return;
    before[0] += own;
    for (int i = 0; i < IO_READINGS; i++)
        io[i] -= before[i];
}

static void take_usage(const struct rusage *usage, int64_t *of)
{
    of[TIM_TIME_USER] = tim_timeval_ns(usage->ru_utime);
    of[TIM_TIME_SYSTEM] = tim_timeval_ns(usage->ru_stime);
    of[TIM_TIME_CPU] = of[TIM_TIME_USER] + of[TIM_TIME_SYSTEM];
    of[TIM_TIME_PEAK_RSS] = (int64_t) usage->ru_maxrss * 1024;
    of[TIM_TIME_MAJOR_FAULTS] = usage->ru_majflt;
    of[TIM_TIME_MINOR_FAULTS] = usage->ru_minflt;
    of[TIM_TIME_PRIORITY_SWITCHES] = usage->ru_nivcsw;
    of[TIM_TIME_VOLUNTARY_SWITCHES] = usage->ru_nvcsw;
}

static void finish(struct watch *watch)
{
    struct tim_time_sample *totals = &watch->result->totals;
    int64_t *of = totals->of;
    bool samples = watch->options->use_sample;
    watch->run->elapsed_ns = age_of(watch);
    read_network(of);
    tim_run_end_witness();
    tim_time_tree_note_start(&watch->tree);
    reap_command(watch->run, samples ? of + TIM_TIME_READ_CHAR : NULL);
    if (samples) {
        while (reap_another_child(watch))
            continue;
        if (ended_child(P_ALL, 0) >= 0) /* the peaks of those that it leaves behind */
            tim_time_tree_look(&watch->tree, true, &(struct tim_time_sample){ 0 });
    }
    of[TIM_TIME_WALL] = watch->run->elapsed_ns;
    take_usage(&watch->run->usage, of);
    if (samples)
        keep_highest(watch, totals);
    of[TIM_TIME_TREE_RSS] = of[TIM_TIME_TREE_CPU] = TIM_TIME_UNKNOWN;
}

void tim_time_watch(const struct tim_time_options *options, struct tim_run *run,
                    struct tim_time_result *result)
{
    struct watch watch = { options, run, result, { .command = run->pid }, 1, NEVER, NEVER };
    for (int i = 0; i < TIM_TIME_READINGS; i++)
        result->totals.of[i] = TIM_TIME_UNKNOWN;
    if (options->use_sample) {
        /* A command may end before its first sample. */
        result->totals.of[TIM_TIME_PAGE_RSS] = result->totals.of[TIM_TIME_VIRTUAL_MEMORY] = 0;
        result->totals.of[TIM_TIME_USER] = result->totals.of[TIM_TIME_SYSTEM] = 0;
        watch.period_ns = (int64_t) TIM_MIN(1e9 / options->sample_freq, LONGEST_PERIOD_NS);
        watch.next_sample_ns = (int64_t) (options->sample_delay * 1e9);
        watch.next_search_ns = TIM_MAX(watch.next_sample_ns, FIRST_SEARCH_NS);
    }
    wait_for_end(&watch);
    finish(&watch);
    tim_time_tree_free(&watch.tree);
}
