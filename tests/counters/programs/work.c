/* Known work for the counters: a region `touch` takes a given number of page faults.
 *
 * Built with WITH_SDE, each page also adds 1 to PAPI's event sde:::work::pages and 5 to
 * sde:::work::flops, which makes it a way to drive the roofline components anywhere. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "scenario.h"
#include "threading.h"

#define PAGE ((size_t) getpagesize())

static long long pages, flops;

#ifdef WITH_SDE
#include <sde_lib.h>

__attribute__((constructor)) static void register_events(void)
{
    papi_handle_t library = papi_sde_init("work");
    int mode = PAPI_SDE_RO | PAPI_SDE_DELTA;
    papi_sde_register_counter(library, "pages", mode, PAPI_SDE_long_long, &pages);
    papi_sde_register_counter(library, "flops", mode, PAPI_SDE_long_long, &flops);
}
#endif

/* Of pretend_counters.c, if that is linked in. */
extern double pretended_share __attribute__((weak));

static void fault(size_t count)
{
    char *memory =
        mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, count * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *) memory)[i * PAGE] = 1;
    munmap(memory, count * PAGE);
    __atomic_fetch_add(&pages, (long long) count, __ATOMIC_RELAXED);
    __atomic_fetch_add(&flops, 5 * (long long) count, __ATOMIC_RELAXED);
}

static void touch(const char *name, size_t count)
{
    timemory_push_region(name);
    fault(count);
    timemory_pop_region(name);
}

static void warm_up(void)
{
    touch("warm", 1);
}

static int open_events(bool only_surviving_exec)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char link[64] = "";
        count += readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) > 0 &&
                 strcmp(link, "anon_inode:[perf_event]") == 0 &&
                 (!only_surviving_exec || !fcntl((int) strtol(entry->d_name, NULL, 10), F_GETFD));
    }
    closedir(folder);
    return count;
}

static void nested(void)
{
    warm_up();
    for (int i = 0; i < 3; i++) {
        timemory_push_region("outer");
        fault(100);
        touch("touch", 200);
        timemory_pop_region("outer");
    }
    CHECK(open_events(true) == 0);
    CHECK(open("/dev/null", O_RDONLY) == 3);
}

static void blocks(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    nested();
}

static pthread_barrier_t barrier;

static void *work_in_thread(void *name)
{
    warm_up();
    timemory_push_region(name);
    pthread_barrier_wait(&barrier);
    fault(strtoul(name, NULL, 10));
    pthread_barrier_wait(&barrier);
    timemory_pop_region(name);
    return NULL;
}

static void run_threads(unsigned count, char *even, char *odd)
{
    pthread_t ids[64];
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_create(&ids[i], NULL, work_in_thread, i % 2 ? odd : even) == 0);
    for (unsigned i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    pthread_barrier_destroy(&barrier);
}

static void threads(void)
{
    warm_up();
    int before = open_events(false);
    for (long round = number_argument(0); round > 0; round--)
        run_threads(16, "100", "300");
    CHECK(open_events(false) == before);
}

static void *stay_open(void *unused)
{
    warm_up();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void forks(void)
{
    warm_up();
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, stay_open, NULL);
    pthread_barrier_wait(&barrier);
    timemory_push_region("across");
    pid_t child = fork();
    if (child == 0) {
        CHECK(open_events(false) == 0);
        timemory_pop_region("across");
        warm_up();
        touch("child", 500);
        timemory_finalize_library();
        _exit(0);
    }
    wait_for(child);
    timemory_pop_region("across");
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
    warm_up();
    touch("parent", 300);
}

static void *mark_until(void *is_over)
{
    while (!__atomic_load_n((bool *) is_over, __ATOMIC_RELAXED))
        laps("busy", 1);
    return NULL;
}

static void forks_while_others_count(void)
{
    warm_up();
    for (int i = 0; i < 20; i++) {
        bool is_over = false;
        pthread_t other;
        pthread_create(&other, NULL, mark_until, &is_over);
        nap_ms(i % 3);
        pid_t child = fork();
        if (child == 0) {
            CHECK(open_events(false) == 0);
            warm_up();
            touch("child", 10);
            _exit(0);
        }
        __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
        wait_for(child);
        pthread_join(other, NULL);
    }
}

static void clones(void)
{
    warm_up();
    pid_t child = (pid_t) syscall(SYS_clone, (long) SIGCHLD, 0L, 0L, 0L, 0L);
    if (child == 0) {
        warm_up();
        touch("child", 500);
        _exit(0);
    }
    wait_for(child);
    warm_up();
    touch("parent", 300);
}

/* Every number that was ours becomes a pipe, whose byte must stay in it. */
static void closes(void)
{
    warm_up();
    timemory_push_region("across");
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "x", 1) == 1);
    for (int fd = 20; fd < 100; fd++)
        CHECK(dup2(ends[0], fd) == fd);
    timemory_pop_region("across");
    warm_up();
    touch("touch", 200);
    timemory_finalize_library();
    for (int fd = 20; fd < 100; fd++)
        CHECK(fcntl(fd, F_GETFD) == 0);
    CHECK(read(ends[0], &(char){ 0 }, 1) == 1);
}

/* The number that was this thread's becomes that of another thread's counter. */
static void hands_over(void)
{
    warm_up();
    timemory_push_region("across");
    for (int fd = 20; fd < 100; fd++)
        if (ioctl(fd, PERF_EVENT_IOC_ID, &(uint64_t){ 0 }) == 0)
            close(fd);
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, stay_open, NULL);
    pthread_barrier_wait(&barrier);
    timemory_pop_region("across");
    warm_up();
    touch("touch", 200);
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
}

static void runs_out(void)
{
    warm_up();
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, limit.rlim_max }) == 0);
    run_threads(1, "100", NULL);
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    run_threads(1, "300", NULL);
}

static void *stop_member(void *member)
{
    warm_up();
    timemory_instance_apply(member, TIMEMORY_STOP, NULL, 0);
    return NULL;
}

static void moves(void)
{
    struct timemory_bundle_type type =
        TIMEMORY_BUNDLE_TYPE_WITH(scenario_arguments[0], NULL, TIMEMORY_EXPLICIT_PUSH);
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &type, "moved");
    struct timemory_instance *member = timemory_bundle_member(&bundle, scenario_arguments[0]);
    timemory_instance_apply(member, TIMEMORY_START, NULL, 0);
    pthread_t other;
    pthread_create(&other, NULL, stop_member, member);
    pthread_join(other, NULL);
    CHECK(!member->running && member->laps == 0);
    timemory_bundle_destroy(&bundle);
}

static void unprivileged(void)
{
    timemory_init_library(0, NULL);
    timemory_component_unavailable(timemory_component_find("perf_event"));
    CHECK(geteuid() != 0 || seteuid(65534) == 0);
    warm_up();
    touch("touch", 200);
    timemory_push_region("naps");
    for (int i = 0; i < 20; i++)
        nap_ms(1);
    timemory_pop_region("naps");
    CHECK(seteuid(getuid()) == 0);
}

static void filtered(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules }) == 0);
    touch("touch", 200);
    CHECK(wait(NULL) < 0 && errno == ECHILD);
}

static void takes_turns(void)
{
    warm_up();
    touch("whole", 200);
    pretended_share = 0.5;
    touch("half", 200);
    touch("half", 200);
    /* Two equal laps, of which only the first is seen. */
    for (int seen = 1; seen >= 0; seen--) {
        pretended_share = seen;
        touch("once", 200);
    }
}

/* A second component adds its events while a lap of the first is under way. */
static void grows(void)
{
    warm_up();
    timemory_push_region("outer");
    fault(100);
    timemory_push_components("cpu_roofline_flops");
    touch("touch", 200);
    timemory_pop_components();
    timemory_pop_region("outer");
}

static void watches(void)
{
    int go[2], done[2];
    CHECK(pipe(go) == 0 && pipe(done) == 0);
    pid_t child = fork();
    char byte = 0, text[16];
    if (child == 0) {
        close(go[1]);
        while (read(go[0], &byte, 1) == 1) {
            fault(400);
            CHECK(write(done[1], &byte, 1) == 1);
        }
        _exit(0);
    }
    snprintf(text, sizeof text, "%d", (int) child);
    timemory_setting_set("TARGET_PID", text);
    for (int i = 0; i < 2; i++) {
        timemory_push_region(i ? "other" : "warm");
        CHECK(write(go[1], &byte, 1) == 1 && read(done[0], &byte, 1) == 1);
        timemory_pop_region(i ? "other" : "warm");
    }
    close(go[1]);
    wait_for(child);
}

static void faults(void)
{
    fault(strtoul(scenario_arguments[0], NULL, 10));
}

/* On x86-64, two instructions and one branch in each of a million turns. */
static void loops(void)
{
    for (int i = 0; i < 100; i++) {
        timemory_push_region("loop");
#ifdef __x86_64__
        long turns = 1000000;
        __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
#endif
        timemory_pop_region("loop");
    }
}

SCENARIO_MAIN(SCENARIO(nested), SCENARIO(threads), SCENARIO(forks),
              SCENARIO(forks_while_others_count), SCENARIO(blocks), SCENARIO(clones),
              SCENARIO(closes), SCENARIO(hands_over), SCENARIO(runs_out), SCENARIO(moves),
              SCENARIO(unprivileged), SCENARIO(filtered), SCENARIO(takes_turns), SCENARIO(grows),
              SCENARIO(watches), SCENARIO(faults), SCENARIO(loops))
