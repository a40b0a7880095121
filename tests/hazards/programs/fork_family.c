/* Every way to make a process, from a program that records. */
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "scenario.h"

#define BUSY_THREADS 3

static void wait_for(pid_t child, int wanted)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == wanted);
}

static bool asked(const char *option)
{
    for (char **argument = scenario_arguments; *argument; argument++)
        if (strcmp(*argument, option) == 0)
            return true;
    return false;
}

static void in_child(void (*body)(void))
{
    pid_t child =
        asked("raw") ? (pid_t) syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL) : fork();
    if (child == 0) {
        body();
        exit(7);
    }
    wait_for(child, 7);
}

static void *call(void *body)
{
    (*(void (**)(void)) body)();
    return NULL;
}

static void in_thread(void (*body)(void))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call, (void *) &body) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

/* The parent has run "step" often enough for the inlined path to take it. */
static void around(void (*make_child)(void (*)(void)), void (*body)(void))
{
    timemory_push_region("outer");
    laps("step", 100);
    make_child(body);
    laps("step", 100);
    timemory_pop_region("outer");
}

static void step_and_leave(void)
{
    laps("step", 50);
    timemory_pop_region("outer");
    laps("after", 2);
}

static void child(void)
{
    around(in_child, step_and_leave);
}

static void end_every_kind(void)
{
    uint64_t id = timemory_get_begin_record("record");
    TIMEMORY_REGION_BEGIN(site, "site");
    timemory_push_trace("trace");
    timemory_push_region("region");
    pid_t pid = fork();
    if (pid == 0)
        laps("inside", 1);
    timemory_pop_region("region");
    timemory_pop_trace("trace");
    if (pid == 0)
        laps("between", 1);
    TIMEMORY_REGION_END(site);
    timemory_end_record(id);
    if (pid != 0)
        wait_for(pid, 0);
}

static void stay_quiet(void)
{
    timemory_named_init_library("child");
    timemory_pop_region("outer");
    if (asked("finalize"))
        timemory_finalize_library();
}

static void quiet_child(void)
{
    around(in_child, stay_quiet);
}

static void be_a_parent(void)
{
    if (!asked("idle"))
        timemory_push_region("middle");
    in_child(step_and_leave);
}

static void grandchild(void)
{
    around(in_child, be_a_parent);
}

static void work(void)
{
    laps("work", 10);
}

static void fork_in_a_job(void)
{
    timemory_push_region("job");
    in_child(work);
    timemory_pop_region("job");
}

static void from_worker(void)
{
    around(in_thread, fork_in_a_job);
}

static void start_threads(void)
{
    if (asked("records_first"))
        laps("step", 1);
    in_thread(work);
    timemory_push_region("phase");
    in_thread(work);
    timemory_pop_region("phase");
    timemory_pop_region("outer");
    laps("after", 2);
    in_thread(work);
}

static void child_with_threads(void)
{
    around(in_child, start_threads);
}

static pthread_barrier_t turns;

static void *serve(void *unused)
{
    for (int job = 0; job < 3; job++) {
        pthread_barrier_wait(&turns);
        work();
        pthread_barrier_wait(&turns);
    }
    return unused;
}

static void hand_out_a_job(void)
{
    pthread_barrier_wait(&turns);
    pthread_barrier_wait(&turns);
}

static void use_a_pool(void)
{
    pthread_t thread;
    pthread_barrier_init(&turns, NULL, 2);
    CHECK(pthread_create(&thread, NULL, serve, NULL) == 0);
    hand_out_a_job();
    timemory_push_region("phase");
    hand_out_a_job();
    timemory_pop_region("phase");
    timemory_pop_region("outer");
    hand_out_a_job();
    pthread_join(thread, NULL);
}

static void child_with_a_pool(void)
{
    around(in_child, use_a_pool);
}

static void move_away(void)
{
    CHECK(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    work();
}

static void child_that_moves(void)
{
    around(in_child, move_away);
}

static void print_and_work(void)
{
    puts("the child's own line");
    work();
}

static void child_that_prints(void)
{
    around(in_child, print_and_work);
}

static void child_before_any_marker(void)
{
    in_child(work);
    laps("parent", 1);
}

static void child_after_finalization(void)
{
    laps("parent", 1);
    timemory_finalize_library();
    in_child(work);
}

static void child_outlives_parent(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    timemory_push_region("outer");
    laps("step", 100);
    if (fork() == 0) {
        char byte;
        close(ends[1]);
        CHECK(read(ends[0], &byte, 1) == 0);
        step_and_leave();
    }
}

static atomic_bool stopping;
static atomic_long busy_laps;

/* New labels and reports keep the library's locks and tables in use. */
static void *stay_busy(void *unused)
{
    for (int i = 0; !stopping; i++) {
        char label[32];
        snprintf(label, sizeof label, "busy%d", i % 300);
        laps(label, 3);
        busy_laps += 3;
        if (i % 100 == 99 && asked("reports"))
            timemory_write_report(NULL);
        sched_yield();
    }
    return unused;
}

static void work_and_exec(void)
{
    work();
    execl("/proc/self/exe", "family", "executed", NULL);
}

static void executed(void)
{
    laps("executed", 1);
    exit(7);
}

static void among_busy_threads(void)
{
    timemory_named_init_library("family");
    pthread_t threads[BUSY_THREADS];
    for (int i = 0; i < BUSY_THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, stay_busy, NULL) == 0);
    while (busy_laps < 30)
        sched_yield();
    for (long i = strtol(scenario_arguments[0], NULL, 10); i > 0; i--)
        in_child(asked("exec") ? work_and_exec : work);
    stopping = true;
    for (int i = 0; i < BUSY_THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", (long) busy_laps);
}

static void spawn(void (*unused)(void))
{
    (void) unused;
    char command[64];
    snprintf(command, sizeof command, "/proc/%d/exe executed", (int) getpid());
    CHECK(WEXITSTATUS(system(command)) == 7); /* NOLINT(cert-env33-c) */
    FILE *stream = popen(command, "r");       /* NOLINT(cert-env33-c) */
    CHECK(stream && WEXITSTATUS(pclose(stream)) == 7);
    pid_t pid;
    char *words[] = { "family", "executed", NULL };
    CHECK(posix_spawn(&pid, "/proc/self/exe", NULL, NULL, words, environ) == 0);
    wait_for(pid, 7);
}

static void spawners(void)
{
    around(spawn, NULL);
}

/* NOLINTBEGIN(clang-analyzer-*fork): programs do these things */
static void in_vfork_child(void (*body)(void))
{
    pid_t pid = vfork();
    if (pid == 0) {
        body();
        if (asked("exec"))
            execl("/proc/self/exe", "family", "executed", NULL);
        if (asked("exit"))
            exit(7);
        _exit(7);
    }
    wait_for(pid, 7);
}
/* NOLINTEND(clang-analyzer-*fork) */

static void meddle(void)
{
    timemory_named_init_library("borrower");
    timemory_set_environ("TIMEMORY_OUTPUT_PATH", "moved", 1, 1);
    for (int i = 0; i < 1000; i++) {
        char label[32];
        snprintf(label, sizeof label, "borrowed%d", i);
        laps(label, 1);
    }
    timemory_write_report(NULL);
    timemory_finalize_library();
    unsetenv("TIMEMORY_OUTPUT_PATH");
}

static void do_nothing(void)
{
}

static void vforked(void)
{
    around(in_vfork_child, asked("meddle") ? meddle : do_nothing);
}

static void vforked_before_any_region(void)
{
    timemory_set_default("wall_clock");
    in_vfork_child(meddle);
    CHECK(access("out", F_OK) != 0);
    laps("parent", 1);
    printf("%d\n", (int) getpid());
}

static void lap_rows(long count)
{
    for (int i = 0; i < 200; i++) {
        char label[32];
        snprintf(label, sizeof label, "row%d", i);
        laps(label, count);
    }
}

static void lap_rows_often(void)
{
    lap_rows(50);
}

static void print_profile_size(void)
{
    glob_t found;
    struct stat status;
    CHECK(glob("out/runs/*/*.tim", 0, NULL, &found) == 0 && stat(found.gl_pathv[0], &status) == 0);
    globfree(&found);
    printf("%ld\n", (long) status.st_size);
}

static void vforked_among_rows(void)
{
    lap_rows(1);
    print_profile_size();
    in_vfork_child(lap_rows_often);
    print_profile_size();
}

SCENARIO_MAIN(SCENARIO(child_with_a_pool), SCENARIO(vforked_among_rows), SCENARIO(child),
              SCENARIO(end_every_kind), SCENARIO(quiet_child), SCENARIO(grandchild),
              SCENARIO(from_worker), SCENARIO(child_with_threads), SCENARIO(child_that_moves),
              SCENARIO(child_that_prints), SCENARIO(child_before_any_marker),
              SCENARIO(child_after_finalization), SCENARIO(child_outlives_parent),
              SCENARIO(executed), SCENARIO(among_busy_threads), SCENARIO(spawners),
              SCENARIO(vforked), SCENARIO(vforked_before_any_region))
