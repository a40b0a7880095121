/* Where CPU time goes. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <threads.h>

#include "burning.h"

static void *work_a_share(void *argument)
{
    char name[16];
    snprintf(name, sizeof name, "worker%ld", (long) argument);
    if ((long) argument % 2)
        block_everything();
    timemory_push_region(name);
    burn(0.08 + 0.02 * (double) (long) argument);
    tell(name, thread_seconds());
    timemory_pop_region(name);
    return NULL;
}

static void eight_threads(void)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    pthread_t threads[8];
    for (long i = 0; i < 8; i++)
        threads[i] = start_thread(work_a_share, (void *) i);
    for (int i = 0; i < 8; i++)
        join(threads[i]);
    tell("all", seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start);
}

static FRAME void *brief_work(void *unused)
{
    burn(0.0003);
    return unused;
}

static void short_threads(void)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    timemory_push_region("loop");
    for (int i = 0; i < 1000; i++)
        join(start_thread(brief_work, NULL));
    timemory_pop_region("loop");
    tell("all", seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start);
}

/* Of varying length, or the rounds could keep step with the samples. */
static FRAME void in_user_code(void)
{
    static unsigned seed = 1;
    spin(rand_r(&seed) % 200000);
}

static FRAME void in_system_calls(int zeros)
{
    static char buffer[1 << 20];
    for (int i = 0; i < 4; i++)
        CHECK(read(zeros, buffer, sizeof buffer) > 0);
}

static FRAME void in_page_faults(char *pages)
{
    for (int i = 0; i < 100; i++)
        pages[i * 4096L] = 1;
    madvise(pages, 100 * 4096L, MADV_DONTNEED);
    NO_TAIL_CALL();
}

/* The thread's CPU time as the kernel's ticks have counted it. */
#define THREAD_TICKS_CLOCK ((clockid_t) -4)

/* Each part is far shorter than a period. */
static void kernel_time(void)
{
    int zeros = open("/dev/zero", O_RDONLY);
    char *pages =
        mmap(NULL, 100 * 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double user = 0, calls = 0, faults = 0;
    while (user + calls + faults < 1.5) {
        double first = thread_seconds();
        in_user_code();
        double second = thread_seconds();
        in_system_calls(zeros);
        double third = thread_seconds();
        in_page_faults(pages);
        user += second - first;
        calls += third - second;
        faults += thread_seconds() - third;
    }
    tell("in_user_code", user);
    tell("in_system_calls", calls);
    tell("in_page_faults", faults);
    tell("missed_by_ticks", thread_seconds() - seconds_on(THREAD_TICKS_CLOCK));
}

static FRAME void *unmarked(void *unused)
{
    burn(0.1);
    NO_TAIL_CALL();
    return unused;
}

static FRAME int c11_thread(void *unused)
{
    burn(0.1);
    return unused ? 0 : -7;
}

static void regions(void)
{
    timemory_push_region("outer");
    burn(0.1);
    timemory_push_region("inner");
    burn(0.2);
    timemory_pop_region("inner");
    join(start_thread(unmarked, NULL));
#ifndef SANITIZED /* they do not know C11's threads */
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11_thread, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
#endif
    timemory_pause();
    burn(0.1);
    timemory_resume();
    timemory_pop_region("outer");
}

static pthread_barrier_t barrier;

static FRAME void *earlier_thread(void *blocks)
{
    burn(0.05);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    if (blocks)
        block_everything();
    burn(0.1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    burn(0.05);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    burn(0.1);
    return NULL;
}

static void switched(void)
{
    static const char *const rates[] = { "1000", "0", "500" };
    laps("first", 1);
    pthread_barrier_init(&barrier, NULL, 3);
    pthread_t first = start_thread(earlier_thread, NULL);
    pthread_t second = start_thread(earlier_thread, &barrier);
    for (int i = 0; i < 3; i++) {
        pthread_barrier_wait(&barrier);
        CHECK(timemory_setting_set("SAMPLE", rates[i]) == 0);
        pthread_barrier_wait(&barrier);
    }
    join(first);
    join(second);
}

static FRAME void in_child(void)
{
    burn(0.1);
    join(start_thread(unmarked, NULL));
}

static void forked(void)
{
    timemory_push_region("outer");
    burn(0.05);
    for (int works = 0; works < 2; works++) {
        pid_t child = fork();
        if (child == 0 && !works)
            raise(SIGKILL);
        if (child == 0) {
            in_child();
            exit(0);
        }
        CHECK(waitpid(child, NULL, 0) == child);
    }
    timemory_pop_region("outer");
}

static FRAME void forking(void)
{
    size_t size = (size_t) 64 << 20;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, size, MADV_NOHUGEPAGE);
    memset(pages, 1, size);
    for (double end = thread_seconds() + 0.1; thread_seconds() < end;) {
        pid_t child = fork();
        if (child == 0)
            raise(SIGKILL);
        CHECK(waitpid(child, NULL, 0) == child);
    }
}

static FRAME void *outlive(void *main_thread)
{
    join((pthread_t) main_thread);
    burn(0.1);
    exit(0);
}

static void main_ends_first(void)
{
    start_thread(outlive, (void *) pthread_self());
    pthread_exit(NULL);
}

static FRAME void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        burn(0.1);
    NO_TAIL_CALL();
}

static void deep(void)
{
    recurse(10000);
}

/* It has no unwind table, and no frame pointer. */
void without_tables(long rounds);
__asm__(".text; .type without_tables, @function\n"
#ifdef __x86_64__
        "without_tables: push %rbp; xor %ebp, %ebp\n"
        "1: dec %rdi; jnz 1b; pop %rbp; ret\n"
#else
        "without_tables: mov x1, x29; mov x29, xzr\n"
        "1: subs x0, x0, 1; b.ne 1b; mov x29, x1; ret\n"
#endif
        ".size without_tables, . - without_tables");

static void incomplete(void)
{
    FOR_CPU_SECONDS(0.1)
        without_tables(1000000);
}

static void markers(void)
{
    long count = 0;
    double start = thread_seconds();
    for (; thread_seconds() < start + 0.3; count += 1000)
        laps("hot", 1000);
    tell("all", thread_seconds() - start);
    tell("laps", (double) count);
}

static FRAME int compare(const void *left, const void *right)
{
    burn(0.1);
    return left < right;
}

static FRAME void wrapped(void)
{
    int numbers[2] = { 0 };
    qsort(numbers, 2, sizeof *numbers, compare);
    NO_TAIL_CALL();
}

static FRAME void tiny_calls(void)
{
    FILE *stream = fopen("/dev/null", "w");
    CHECK(stream);
    FOR_CPU_SECONDS(0.2) {
        for (int i = 0; i < 10000; i++) {
            void *volatile block = malloc(16);
            fputc('x', stream);
            free(block);
        }
    }
    fclose(stream);
}

static void sample_a_while(void)
{
    CHECK(timemory_setting_set("SAMPLE", "1000") == 0);
    burn(0.3);
}

static void event_is_fatal(void)
{
    laps("first", 1);
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules }) == 0);
    sample_a_while();
}

static void event_is_refused(void)
{
    laps("first", 1);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, limit.rlim_max }) == 0);
    sample_a_while();
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void timer_is_refused(void)
{
    laps("first", 1);
    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){ 0, 0 }) == 0);
    CHECK(timemory_setting_set("SAMPLE", "100") == 0);
    burn(0.1);
}

static void unprivileged(void)
{
    laps("first", 1);
    CHECK(getuid() != 0 || setuid(65534) == 0);
    sample_a_while();
    raise(SIGKILL); /* it may no longer write the output folder */
}

SCENARIO_MAIN(SCENARIO(eight_threads), SCENARIO(short_threads), SCENARIO(kernel_time),
              SCENARIO(regions), SCENARIO(switched), SCENARIO(forked), SCENARIO(deep),
              SCENARIO(incomplete), SCENARIO(markers), SCENARIO(wrapped), SCENARIO(event_is_fatal),
              SCENARIO(event_is_refused), SCENARIO(timer_is_refused), SCENARIO(unprivileged),
              SCENARIO(main_ends_first), SCENARIO(forking), SCENARIO(tiny_calls))
