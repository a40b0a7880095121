/* Samplers on real timers, and by signals that the program sends itself where counts must be exact.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "scenario.h"

#define OPTIONS(...) \
    (&(struct timemory_sampler_options){ sizeof(struct timemory_sampler_options), __VA_ARGS__ })
#define TIMER(...) \
    (&(struct timemory_sampler_timer){ sizeof(struct timemory_sampler_timer), __VA_ARGS__ })
#define NEVER TIMER(.delay = 1000)
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static int64_t level;
static int read_result;
static long read_ms;

static int read_level(int64_t *readings)
{
    if (read_ms)
        nap_ms(read_ms);
    *readings = __atomic_load_n(&level, __ATOMIC_RELAXED);
    return read_result;
}

static const struct timemory_value highest = { .merge = TIMEMORY_MERGE_MAX };
static const struct timemory_component gauge = {
    .size = sizeof gauge, .name = "gauge", .read = read_level, .values = &highest, .value_count = 1
};
TIMEMORY_REGISTER_COMPONENT(gauge);

static struct timemory_sampler_counts counts(struct timemory_sampler *sampler)
{
    struct timemory_sampler_counts found = { sizeof found };
    CHECK(timemory_sampler_count(sampler, &found) == found.entries);
    return found;
}

static double value(struct timemory_sampler *sampler, uint64_t index, const char *name)
{
    struct timemory_bundle copy = { 0 };
    CHECK(timemory_sampler_read(sampler, index, &copy, NULL) == 0);
    double found = timemory_bundle_get(&copy, name, 0);
    timemory_bundle_destroy(&copy);
    return found;
}

static void sample_at(int64_t new_level)
{
    level = new_level;
    raise(SIGALRM);
}

static void (*handler_of(int number))(int)
{
    struct sigaction now;
    sigaction(number, NULL, &now);
    return now.sa_handler;
}

static void ring_and_buffer(void)
{
    struct timemory_sampler *ring =
        timemory_sampler_create(OPTIONS("ring", "gauge wall_clock", .capacity = 3));
    struct timemory_sampler *all = timemory_sampler_create(OPTIONS("all", "trip_count gauge"));
    CHECK(timemory_sampler_read(ring, TIMEMORY_LATEST_SAMPLE, NULL, NULL) == -ENOENT);
    CHECK(timemory_sampler_start(ring, NEVER) == 0 && timemory_sampler_start(all, NEVER) == 0);
    const int64_t levels[] = { 5, 1, 9, 2, 7, 3, 4 };
    for (int i = 0; i < 7; i++)
        sample_at(levels[i]);
    nap_ms(20);
    timemory_sampler_stop(ring);
    timemory_sampler_stop(all);
    timemory_finalize_library();

    CHECK(counts(ring).samples == 7 && counts(ring).entries == 3 && counts(all).entries == 7);
    CHECK(value(ring, 0, "gauge") == 5 && value(ring, 1, "gauge") == 7);
    CHECK(value(ring, 5, "gauge") == 9 && value(ring, TIMEMORY_LATEST_SAMPLE, "gauge") == 5);
    CHECK(value(ring, 2, "wall_clock") >= 0.019);
    struct timemory_sample sample = { sizeof sample };
    CHECK(timemory_sampler_read(ring, 0, NULL, &sample) == 0 && sample.samples == 3);
    CHECK(sample.thread == getpid() && !sample.frames[0]);
    CHECK(seconds_on(CLOCK_MONOTONIC) - (double) sample.time / 1e9 >= 0.019);
    for (int i = 0; i < 7; i++)
        CHECK(value(all, i, "gauge") == (double) levels[i]);
    CHECK(timemory_sampler_read(all, 7, NULL, NULL) == -ENOENT);
    timemory_sampler_destroy(ring);
    timemory_sampler_destroy(all);
}

static void drops_are_counted(void)
{
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge", .headroom = 4));
    timemory_sampler_arm(sampler, NEVER);
    for (int i = 0; i < 6; i++)
        sample_at(i);
    CHECK(counts(sampler).samples == 4 && counts(sampler).dropped == 2);
    for (int i = 4; i < 5000; i++) {
        sample_at(i);
        counts(sampler);
    }
    read_result = -EIO;
    sample_at(0);
    timemory_pause();
    sample_at(0);
    CHECK(counts(sampler).samples == 5000 && counts(sampler).dropped == 3);
    for (int i = 0; i < 5000; i++)
        CHECK(value(sampler, i, "gauge") == i);
}

/* Every period of its clock is a sample or a drop, however busy the machine is. */
static void follows_its_clock(void)
{
    int number = (int) number_argument(0);
    /* Linux counts user time in whole ticks, so on a crowded machine it strays from CPU time. */
    const clockid_t user_time = -7;
    clockid_t clock = number == SIGALRM   ? CLOCK_MONOTONIC
                      : number == SIGPROF ? CLOCK_PROCESS_CPUTIME_ID
                                          : user_time;
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    double start = seconds_on(clock);
    timemory_sampler_start(sampler, TIMER(TIMEMORY_SIGNAL(number), .delay = 0.05, .period = 0.002));
    double started = seconds_on(clock);
    nap_ms(150);
    CHECK((counts(sampler).samples > 0) == (number == SIGALRM));
    while (counts(sampler).samples + counts(sampler).dropped < 100)
        for (volatile int i = 0; i < 300000; i++)
            continue;
    double least = seconds_on(clock) - started;
    timemory_sampler_stop(sampler);
    double most = seconds_on(clock) - start;
    struct timemory_sampler_counts found = counts(sampler);
    printf("%f %f %f\n", least, 0.05 + 0.002 * (double) (found.samples + found.dropped - 1), most);
    nap_ms(10);
    CHECK(counts(sampler).samples == found.samples && handler_of(number) == SIG_DFL);
}

static void slower_than_its_period(void)
{
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    read_ms = 3;
    timemory_sampler_arm(sampler, TIMER(.period = 0.001));
    while (counts(sampler).samples < 10)
        CHECK(timemory_sampler_pause() == 0);
    timemory_sampler_ignore(sampler, 0);
    CHECK(counts(sampler).dropped >= 20 && timemory_sampler_pause() == -ESRCH);
}

static volatile sig_atomic_t own_alarms;

static void count_alarm(int number)
{
    own_alarms += number == SIGALRM;
}

static void shares_with_the_program(void)
{
    signal(SIGALRM, count_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 3000 }, { 0, 3000 } }, NULL);
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    timemory_sampler_start(sampler, NEVER);
    timemory_sampler_start(sampler, NEVER);
    for (int before = own_alarms; own_alarms < before + 3;)
        nap_ms(1);
    timemory_sampler_stop(sampler);
    CHECK(counts(sampler).samples == 0 && handler_of(SIGALRM) != count_alarm);
    timemory_sampler_stop(sampler);
    CHECK(handler_of(SIGALRM) == count_alarm);
    for (int before = own_alarms; own_alarms < before + 3;)
        nap_ms(1);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    nap_ms(5);

    own_alarms = 0;
    timemory_sampler_start(sampler, TIMER(.period = 0.001));
    timemory_sampler_pause();
    timemory_sampler_destroy(sampler);
    CHECK(own_alarms == 0 && handler_of(SIGALRM) == count_alarm);
}

static void watchdog_still_kills(void)
{
    timemory_sampler_start(timemory_sampler_create(OPTIONS("", "gauge")), NEVER);
    sample_at(1);
    CHECK(write(STDOUT_FILENO, "sampled", 7) == 7);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 1000 } }, NULL);
    nap_ms(10000);
}

static void bad_signal(void)
{
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    timemory_sampler_start(sampler, TIMER(.bad_signals = TIMEMORY_SIGNAL(SIGUSR1)));
    timemory_sampler_stop(sampler);
    CHECK(handler_of(SIGUSR1) == SIG_DFL);
    timemory_sampler_start(sampler, TIMER(.bad_signals = TIMEMORY_SIGNAL(SIGUSR1)));
    timemory_push_region("open");
    raise(SIGUSR1);
}

static void fork_and_exec(void)
{
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    timemory_sampler_start(sampler, TIMER(.period = 0.0005));
    timemory_sampler_pause();
    pid_t child = fork();
    if (child == 0) {
        uint64_t inherited = counts(sampler).samples;
        CHECK(inherited > 0 && timemory_sampler_pause() == -ESRCH);
        CHECK(timemory_sampler_arm(sampler, NULL) == 0);
        while (counts(sampler).samples == inherited)
            nap_ms(1);
        timemory_sampler_destroy(sampler);
        _exit(handler_of(SIGALRM) == SIG_DFL ? 7 : 1);
    }
    CHECK(timemory_sampler_wait(child, NULL, NULL, NULL) == 7);
    execlp("sleep", "sleep", "0.02", NULL);
    CHECK(false);
}

static bool until_it_has_grown(int pid, void *sampler)
{
    return pid > 0 && !(counts(sampler).samples && value(sampler, 0, "page_rss") > 67);
}

static void waits_for_a_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        CHECK(mmap(NULL, 64 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
        nap_ms(100000);
    }
    char pid[16];
    snprintf(pid, sizeof pid, "%d", child);
    timemory_setting_set("target_pid", pid);
    struct timemory_sampler *sampler =
        timemory_sampler_create(OPTIONS("", "page_rss", .capacity = 1));
    timemory_sampler_arm(sampler, TIMER(.period = 0.002));
    CHECK(timemory_sampler_wait(child, until_it_has_grown, sampler, NULL) == -ECANCELED);
    kill(child, SIGKILL);
    int status;
    CHECK(timemory_sampler_wait(child, NULL, NULL, &status) == SIGKILL && WIFSIGNALED(status));
    CHECK(timemory_sampler_wait(child, NULL, NULL, NULL) == -ECHILD);
    for (uint64_t dropped = counts(sampler).dropped; counts(sampler).dropped == dropped;)
        timemory_sampler_pause();
    CHECK(value(sampler, 0, "page_rss") > 67);
}

static const void *told_frame;

static void take_frames(struct timemory_instance *self)
{
    CHECK(self->argument_count == TIMEMORY_SAMPLE_FRAMES);
    told_frame = self->arguments[0].as.pointer;
    self->value->integer = 12;
}

__attribute__((noinline)) void spin_until_sampled(void)
{
    while (!*(const void *volatile *) &told_frame)
        continue;
}

__attribute__((noinline)) void backtrace_frames(void)
{
    static const struct timemory_value plain;
    timemory_component_register(
        &(struct timemory_component){ sizeof gauge, "framed", .values = &plain, .value_count = 1,
                                      .operations[TIMEMORY_SAMPLE] = take_frames });
    struct timemory_sampler *sampler = timemory_sampler_create(
        OPTIONS("", "framed", .capacity = 1, .flags = TIMEMORY_SAMPLER_BACKTRACE));
    timemory_sampler_start(sampler, TIMER(TIMEMORY_SIGNAL(SIGPROF), .delay = 0.02, .period = 1000));
    spin_until_sampled();
    timemory_sampler_stop(sampler);
    struct timemory_sample sample = { sizeof sample };
    CHECK(timemory_sampler_read(sampler, 0, NULL, &sample) == 0 && sample.frames[0] == told_frame);
    CHECK(value(sampler, 0, "framed") == 12 && sample.frames[3]);
    for (int i = 0; i < 2; i++) {
        Dl_info place;
        CHECK(dladdr(sample.frames[i], &place));
        puts(place.dli_sname);
    }
}

static struct timemory_sampler *sampler_of_everything(uint64_t capacity)
{
    char names[4096] = "";
    size_t length = 0;
    for (const struct timemory_component *one = NULL; (one = timemory_component_next(one));)
        if (!timemory_component_unavailable(one) && one->value_count)
            length += snprintf(names + length, sizeof names - length, "%s ", one->name);
    CHECK(strstr(names, "network_stats") && strstr(names, "cpu_util"));
    return timemory_sampler_create(
        OPTIONS("", names, .capacity = capacity, .flags = TIMEMORY_SAMPLER_BACKTRACE));
}

/* The test watches this with a debugger. */
__attribute__((noinline)) void watch_from_here(void)
{
    raise(SIGALRM);
    raise(SIGALRM);
}

static void every_component(void)
{
    struct timemory_sampler *samplers[] = { sampler_of_everything(0), sampler_of_everything(1) };
    for (int i = 0; i < 2; i++)
        timemory_sampler_start(samplers[i], NEVER);
    watch_from_here();
    for (int i = 0; i < 2; i++)
        CHECK(counts(samplers[i]).samples == 2);
}

static bool is_over;

static void *work_and_read(void *sampler)
{
    timemory_set_default("wall_clock page_rss");
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED)) {
        laps("work", 1);
        void *volatile block = malloc(5000);
        free(block);
        if (counts(sampler).samples)
            CHECK(value(sampler, TIMEMORY_LATEST_SAMPLE, "page_rss") > 0);
    }
    return NULL;
}

static void among_busy_threads(void)
{
    struct timemory_sampler *sampler =
        timemory_sampler_create(OPTIONS("", "page_rss peak_rss", .headroom = 16));
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work_and_read, sampler);
    for (int round = 0; round < 40 || counts(sampler).samples < 40; round++) {
        struct timemory_sampler *brief = timemory_sampler_create(OPTIONS("", "gauge"));
        timemory_sampler_start(brief, TIMER(.delay = 1e-6, .period = 0.0001));
        timemory_sampler_start(sampler, TIMER(.delay = 1e-6, .period = 0.0002));
        timemory_sampler_pause();
        timemory_sampler_stop(sampler);
        timemory_sampler_destroy(brief);
    }
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    timemory_sampler_start(sampler, TIMER(.period = 0.0002)); /* and on through the exit */
}

static void refusals(void)
{
    CHECK(!timemory_sampler_create(OPTIONS(.capacity = UINT64_MAX)));
    struct timemory_sampler *sampler = timemory_sampler_create(NULL);
    CHECK(timemory_sampler_start(sampler, TIMER(TIMEMORY_SIGNAL(SIGUSR1))) == -EINVAL);
    CHECK(timemory_sampler_arm(sampler, TIMER(.period = 1e-6)) == -EINVAL);
    CHECK(timemory_sampler_arm(sampler, TIMER(.delay = __builtin_nan(""))) == -EINVAL);
    CHECK(timemory_sampler_arm(sampler, TIMER(0, TIMEMORY_SIGNAL(SIGALRM))) == -EINVAL);
    CHECK(timemory_sampler_arm(sampler, TIMER(0, TIMEMORY_SIGNAL(SIGSTOP))) == -EINVAL);
    for (int i = 0; i < 256; i++)
        CHECK(timemory_sampler_arm(timemory_sampler_create(OPTIONS(.capacity = 1)), NEVER) == 0);
    CHECK(timemory_sampler_arm(sampler, NEVER) == -EAGAIN);
}

static void switched_off(void)
{
    struct timemory_sampler *sampler = timemory_sampler_create(OPTIONS("", "gauge"));
    CHECK(timemory_sampler_start(sampler, TIMER(.period = 0.001)) == 0);
    CHECK(handler_of(SIGALRM) == SIG_DFL && timemory_sampler_pause() == -ESRCH);
    pid_t child = fork();
    if (child == 0)
        _exit(5);
    CHECK(timemory_sampler_wait(child, NULL, NULL, NULL) == 5 && counts(sampler).samples == 0);
    timemory_sampler_destroy(sampler);
}

SCENARIO_MAIN(SCENARIO(ring_and_buffer), SCENARIO(drops_are_counted), SCENARIO(follows_its_clock),
              SCENARIO(slower_than_its_period), SCENARIO(shares_with_the_program),
              SCENARIO(watchdog_still_kills), SCENARIO(bad_signal), SCENARIO(fork_and_exec),
              SCENARIO(waits_for_a_child), SCENARIO(backtrace_frames), SCENARIO(every_component),
              SCENARIO(among_busy_threads), SCENARIO(refusals), SCENARIO(switched_off))
