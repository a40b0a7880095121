/* Every way in which C leaves a function. Only the functions that begin with f_ are measured. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "scenario.h"

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif
#define NO_TAIL_CALL() __asm__ volatile("" : : : "memory")
#define ROUNDS 1000

static __thread volatile long sink;

FUNCTION void f_leaf(void)
{
    sink++;
}

FUNCTION void f_after(void)
{
    sink += 2;
}

FUNCTION void f_run(void (*work)(void))
{
    for (int i = 0; i < ROUNDS; i++) {
        work();
        f_after();
    }
}

FUNCTION void f_recurse(int depth)
{
    if (depth > 1)
        f_recurse(depth - 1);
    sink++;
}

static void recursion(void)
{
    f_recurse(10000);
    printf("%ld\n", sink);
}

FUNCTION void f_tail(void)
{
    sink++;
    f_leaf();
}

static void tail_call(void)
{
    f_run(f_tail);
}

FUNCTION long f_odd(long n);

FUNCTION long f_even(long n)
{
    return n ? f_odd(n - 1) : 1;
}

FUNCTION long f_odd(long n)
{
    return n ? f_even(n - 1) : 0;
}

/* Too many for the stack, unless they stay jumps. */
static void endless_tail_calls(void)
{
    printf("%ld\n", f_even(2000000 + sink));
    f_after();
}

static __thread sigjmp_buf target;
static __thread void *bare_target[5];

/* Apart, since a function that loads its stack pointer is declined. */
__attribute__((noinline, no_instrument_function)) static void jump_barely(void)
{
    __builtin_longjmp(bare_target, 1);
}

FUNCTION void f_jump(int is_bare)
{
    if (is_bare)
        jump_barely();
    siglongjmp(target, 1);
}

FUNCTION void f_skipped(int is_bare)
{
    f_jump(is_bare);
    NO_TAIL_CALL();
}

FUNCTION void f_landing(void)
{
    if (!sigsetjmp(target, 0))
        f_skipped(0);
    f_leaf();
    NO_TAIL_CALL();
}

static void long_jump(void)
{
    f_run(f_landing);
}

FUNCTION void f_bare_landing(void)
{
    if (!__builtin_setjmp(bare_target))
        f_skipped(1);
    f_leaf();
    NO_TAIL_CALL();
}

/* No library function is called that could tell of it. */
static void unseen_jump(void)
{
    f_run(f_bare_landing);
}

static void *work_on_thread(void *unused)
{
    f_run(f_leaf);
    return unused;
}

static void threads(void)
{
    pthread_t ids[8];
    for (int i = 0; i < 8; i++)
        CHECK(pthread_create(&ids[i], NULL, work_on_thread, NULL) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(ids[i], NULL);
}

FUNCTION void f_end_thread(void *cancels)
{
    if (!cancels)
        pthread_exit(NULL);
    pthread_cancel(pthread_self());
    pause();
    NO_TAIL_CALL();
}

static void say(void *text)
{
    puts(text);
}

FUNCTION void *f_thread(void *cancels)
{
    pthread_cleanup_push(say, "cleaned up");
    f_end_thread(cancels);
    pthread_cleanup_pop(0);
    return NULL;
}

static void ended_threads(void)
{
    pthread_t id;
    for (int i = 0; i < 10; i++) {
        CHECK(pthread_create(&id, NULL, f_thread, i % 2 ? &id : NULL) == 0);
        pthread_join(id, NULL);
    }
}

FUNCTION void f_trace(void)
{
    void *frames[32];
    Dl_info found;
    for (int i = 0, count = backtrace(frames, 32); i < count; i++)
        if (dladdr((char *) frames[i] - 1, &found) && found.dli_sname)
            puts(found.dli_sname);
}

FUNCTION void f_traced(void)
{
    f_trace();
    NO_TAIL_CALL();
}

static void back_trace(void)
{
    f_traced();
}

FUNCTION __attribute__((cold)) void f_rare(long value)
{
    sink += value;
}

FUNCTION void f_split(void)
{
    static long calls;
    long own = ++calls;
    if (own % 10 == 0) {
        f_rare(own);
        sink *= 3;
        sink %= 1000;
    }
    f_leaf();
    sink += own;
}

static void cold_part(void)
{
    f_run(f_split);
    printf("%ld\n", sink);
}

FUNCTION void f_switch(void)
{
    static const void *const labels[] = { &&one, &&two };
    static unsigned calls;
    switch (calls++ % 7) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink ^= 5;
        break;
    case 2:
        sink -= 7;
        break;
    case 3:
        sink |= 64;
        break;
    case 4:
        sink /= 2;
        break;
    case 5:
        sink &= 0xfff;
        break;
    default:
        goto *labels[calls % 2];
    }
one:
    sink++;
two:
    sink++;
}

static void jump_tables(void)
{
    f_run(f_switch);
    printf("%ld\n", sink);
}

FUNCTION void f_handler(int number)
{
    f_leaf();
    if (number == SIGUSR2)
        siglongjmp(target, 1);
    NO_TAIL_CALL();
}

FUNCTION void f_raise(void)
{
    raise(SIGUSR1);
    if (!sigsetjmp(target, 1))
        raise(SIGUSR2);
}

/* The other stack lies above the frames that the handler interrupts. */
static void handlers(void)
{
    char other_stack[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack }, NULL);
    struct sigaction action = { .sa_handler = f_handler, .sa_flags = SA_ONSTACK };
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    f_run(f_raise);
    sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}

static volatile sig_atomic_t interruptions;

FUNCTION void f_interrupt(int number)
{
    void *frames[16];
    /* NOLINTNEXTLINE(bugprone-signal-handler): crash handlers do this */
    interruptions += number && backtrace(frames, 16) > 0;
}

/* The signal arrives at any instruction, ours too, and unwinds from there. */
static void signal_storm(void)
{
    long rounds = 0;
    f_interrupt(1);
    signal(SIGALRM, f_interrupt);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
    for (; interruptions < 300; rounds++)
        f_run(f_tail);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    CHECK(sink == rounds * ROUNDS * 4);
    fprintf(stderr, "rounds %ld\n", rounds);
}

static ucontext_t scheduler, coroutines[2];
static int running;

FUNCTION void f_yield(void)
{
    swapcontext(&coroutines[running], &scheduler);
    NO_TAIL_CALL();
}

static void coroutine(void)
{
    for (int i = 0; i < ROUNDS; i++)
        f_yield();
}

FUNCTION void *f_resume(void *unused)
{
    swapcontext(&scheduler, &coroutines[running]);
    running = !running;
    return unused;
}

static void make_coroutines(void)
{
    static char stacks[2][1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof stacks[i] };
        coroutines[i].uc_link = &scheduler;
        makecontext(&coroutines[i], coroutine, 0);
    }
}

static void switched_stacks(void)
{
    make_coroutines();
    for (int i = 0; i < 2 * (ROUNDS + 1); i++)
        f_resume(NULL);
    f_after();
}

/* Each call returns on another thread than it began on, which has ended by then. */
static void migrating_stacks(void)
{
    pthread_t id;
    make_coroutines();
    for (int i = 0; i < 600; i++) {
        CHECK(pthread_create(&id, NULL, f_resume, NULL) == 0);
        pthread_join(id, NULL);
    }
    f_after();
}

FUNCTION pid_t f_fork(void)
{
    pid_t child = fork();
    NO_TAIL_CALL();
    return child;
}

FUNCTION void f_spawn(void)
{
    int status;
    pid_t child = f_fork();
    if (!child) {
        f_leaf();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if (!(child = vfork())) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    f_after();
    NO_TAIL_CALL();
}

static void children(void)
{
    f_spawn();
}

FUNCTION void f_exit(void)
{
    exit(0);
}

static void exit_inside(void)
{
    atexit(f_leaf);
    f_exit();
}

struct large {
    long words[6];
};

FUNCTION struct large f_struct(struct large value, long a, long b, long c, long d, long e, long f)
{
    value.words[5] += a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f;
    return value;
}

FUNCTION long double f_variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    long double sum = errno;
    while (count--)
        sum = sum / 3 + va_arg(list, double);
    va_end(list);
    errno = EDOM;
    return sum;
}

static void arguments(void)
{
    for (int i = 0; i < 100; i++) {
        errno = i;
        long double sum = f_variadic(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.);
        CHECK(errno == EDOM);
        struct large value = f_struct((struct large){ { 1, 2, 3, 4, 5, i } }, 1, 2, 3, 4, 5, i);
        printf("%La %ld %ld\n", sum, value.words[0], value.words[5]);
    }
}

__attribute__((noinline)) static long f_known(long x)
{
    return x * 1000003 + 1;
}

/* GCC sees which registers the callee leaves alone, and keeps these values in them. */
static void known_callee(void)
{
    long a = sink, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, j = 9, k = 10, l = 11;
    double u = 1, v = 2, w = 3, x = 4, y = 5, z = 6, s = 7, t = 8;
    for (int i = 0; i < ROUNDS; i++) {
        a = f_known(a % 1000 + i);
        b ^= a, c ^= b + 1, d ^= c + 2, e ^= d + 3, f ^= e + 4;
        g ^= f + 5, h ^= g + 6, j ^= h + 7, k ^= j + 8, l ^= k + 9;
        u += (double) l, v += u / 2, w += v / 3, x += w / 5;
        y += x / 7, z += y / 9, s += z / 11, t += s / 13;
    }
    printf("%ld %a\n", l, t);
}

SCENARIO_MAIN(SCENARIO(recursion), SCENARIO(tail_call), SCENARIO(endless_tail_calls),
              SCENARIO(long_jump), SCENARIO(unseen_jump), SCENARIO(threads),
              SCENARIO(ended_threads), SCENARIO(back_trace), SCENARIO(cold_part),
              SCENARIO(jump_tables), SCENARIO(handlers), SCENARIO(signal_storm),
              SCENARIO(switched_stacks), SCENARIO(migrating_stacks), SCENARIO(children),
              SCENARIO(exit_inside), SCENARIO(arguments), SCENARIO(known_callee))
