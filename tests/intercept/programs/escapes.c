/* Wrapped calls that do not simply return, once, on the stack and thread where they began. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "callee.h"
#include "resident.h"
#include "threading.h"

#define STACK_SIZE (1 << 18)

static sigjmp_buf target;

static int jumps(int value)
{
    siglongjmp(target, value);
}

static int jumps_inside(int value)
{
    return lib_inner(jumps, value) + 1;
}

static void jump_once(void)
{
    if (!sigsetjmp(target, 0))
        lib_outer(jumps_inside, 1);
    lib_leaf(0);
}

static void long_jumps(void)
{
    repeat_in_flat_memory(jump_once);
}

static int catches_jump(int value)
{
    if (!sigsetjmp(target, 0))
        lib_inner(jumps, value);
    return lib_leaf(0) + 1;
}

static void jump_within(void)
{
    printf("%d\n", lib_outer(catches_jump, 1));
}

static void *unseen_target[5];

__attribute__((noinline)) static int jumps_unseen(int value)
{
    (void) value;
    __builtin_longjmp(unseen_target, 1);
}

static void jump_unseen_once(void)
{
    if (!__builtin_setjmp(unseen_target))
        lib_outer(jumps_unseen, 1);
    CHECK(lib_leaf(0) == 1);
}

static void unseen_jumps(void)
{
    repeat_in_flat_memory(jump_unseen_once);
}

static void handle(int signal, void (*handler)(int))
{
    struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART };
    CHECK(sigaction(signal, &action, NULL) == 0);
}

static void jumps_from_handler(int signal)
{
    lib_inner(jumps, signal);
}

/* The handler runs on this stack, then on one below it, then on one above the calls. */
static void jump_from_handler(void)
{
    static char below[STACK_SIZE];
    char above[STACK_SIZE];
    stack_t stacks[] = { { .ss_flags = SS_DISABLE },
                         { .ss_sp = below, .ss_size = STACK_SIZE },
                         { .ss_sp = above, .ss_size = STACK_SIZE } };
    handle(SIGUSR1, jumps_from_handler);
    stack_t original;
    CHECK(sigaltstack(NULL, &original) == 0);
    for (volatile int i = 0; i < 3; i++) {
        CHECK(sigaltstack(&stacks[i], NULL) == 0);
        if (!sigsetjmp(target, 1))
            lib_outer(raise, SIGUSR1);
        lib_leaf(0);
    }
    CHECK(sigaltstack(&original, NULL) == 0);
}

static volatile sig_atomic_t signals;

static void calls_from_handler(int signal)
{
    CHECK(lib_even(0) == 1 && signal == SIGALRM);
    signals++;
}

static void set_timer(long microseconds)
{
    struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static void signal_storm(void)
{
    int calls = lib_leaf(0);
    handle(SIGALRM, calls_from_handler);
    set_timer(50);
    while (signals < 2000)
        calls = lib_leaf(calls);
    set_timer(0);
    printf("%d %d\n", calls, signals);
}

static void tail_calls(void)
{
    printf("%d\n", lib_even((int) number_argument(0)));
    CHECK(resident_kb() < 20000 || getenv("MEMORY_MAY_GROW"));
    lib_leaf(0);
}

static int descends(int depth)
{
    return depth ? lib_outer(descends, depth - 1) + 1 : 0;
}

static void recursion(void)
{
    printf("%d\n", descends(10000));
}

static ucontext_t scheduler;
static ucontext_t coroutines[100];

static int yields(int index)
{
    CHECK(swapcontext(&coroutines[index], &scheduler) == 0);
    return index;
}

static void coroutine(int index)
{
    for (int i = 0; i < 3; i++)
        CHECK(lib_outer(yields, index) == index + 1);
}

static void create_coroutine(int index, char *stack, size_t size)
{
    CHECK(getcontext(&coroutines[index]) == 0);
    coroutines[index].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
    coroutines[index].uc_link = &scheduler;
    makecontext(&coroutines[index], (void (*)(void)) coroutine, 1, index);
}

static void *resume_all(void *unused)
{
    for (int i = 0; i < 100; i++)
        CHECK(swapcontext(&scheduler, &coroutines[i]) == 0);
    return unused;
}

/* The argument has a letter for each round: m for the main thread, t for a new one. */
static void switch_stacks(void)
{
    static char stacks[100][STACK_SIZE];
    for (int i = 0; i < 100; i++)
        create_coroutine(i, stacks[i], STACK_SIZE);
    for (const char *round = scenario_arguments[0]; *round; round++) {
        if (*round == 't')
            on_another_thread(resume_all, NULL);
        else
            resume_all(NULL);
    }
    lib_leaf(0);
}

static void busy_coroutine(int index)
{
    if (index == 0)
        CHECK(lib_inner(yields, index) == 2);
    for (int i = 0; index && i < 3000; i++)
        CHECK(lib_outer(yields, index) == index + 1);
    printf("%d has ended\n", index);
}

/* As greenlet does: coroutines take turns on one stack, which is copied away. The first sleeps
 * while the others make many calls at the very place of its own. */
static void copied_stacks(void)
{
    static char stack[1 << 15];
    static char copies[4][sizeof stack];
    for (int round = 0; round <= 3000; round++) {
        for (int i = round % 3000 ? 1 : 0; i < 4; i++) {
            memcpy(stack, copies[i], sizeof stack);
            if (round == 0) {
                create_coroutine(i, stack, sizeof stack);
                makecontext(&coroutines[i], (void (*)(void)) busy_coroutine, 1, i);
            }
            CHECK(swapcontext(&scheduler, &coroutines[i]) == 0);
            memcpy(copies[i], stack, sizeof stack);
        }
    }
}

static int spawns(int is_missing)
{
    char *arguments[] = { is_missing ? "/nonexistent" : "/bin/true", NULL };
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execve(arguments[0], arguments, arguments + 1);
        _exit(0);
    }
    wait_for(child);
    return lib_leaf(0) + 1;
}

static void vfork_and_exec(void)
{
    for (int i = 0; i < 10; i++)
        CHECK(lib_outer(spawns, i % 2) == 3);
}

static int forks(int unused)
{
    (void) unused;
    return fork();
}

static void fork_inside(void)
{
    pid_t child = lib_outer(forks, 0) - 1;
    lib_leaf(0);
    if (child)
        wait_for(child);
}

static int exits(int status)
{
    exit(status);
}

static void exit_inside(void)
{
    lib_outer(exits, 0);
}

static pthread_key_t key;

static void release(void *memory)
{
    free(memory);
    lib_leaf(0);
}

static void *allocates(void *unused)
{
    CHECK(pthread_setspecific(key, malloc(8)) == 0);
    lib_even(0);
    return unused;
}

static void run_short_thread(void)
{
    on_another_thread(allocates, NULL);
}

static void short_threads(void)
{
    CHECK(pthread_key_create(&key, release) == 0);
    repeat_in_flat_memory(run_short_thread);
}

static void cleans_up(void *unused)
{
    (void) unused;
    puts("cleaned up");
    lib_leaf(0);
}

/* In C, libc reaches the handler by a jump of its own. */
static void *is_cancelled(void *unused)
{
    pthread_cleanup_push(cleans_up, NULL);
    pthread_cancel(pthread_self());
    pause();
    pthread_cleanup_pop(0);
    return unused;
}

static void cancellation(void)
{
    pthread_attr_t small;
    size_t size = PTHREAD_STACK_MIN > 1 << 15 ? PTHREAD_STACK_MIN : 1 << 15;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, size) == 0);
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, &small, is_cancelled, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

static void times_out(int signal)
{
    siglongjmp(target, signal);
}

/* The jump may leave any of the library's own code. */
static void timeouts(void)
{
    lib_outer(abs, 0);
    handle(SIGALRM, times_out);
    for (volatile int i = 0; i < 300; i++) {
        if (sigsetjmp(target, 1))
            continue;
        struct itimerval once = { .it_value.tv_usec = 100 };
        CHECK(setitimer(ITIMER_REAL, &once, NULL) == 0);
        for (;;)
            CHECK(lib_leaf(1) == 2);
    }
    printf("%d\n", lib_even(0));
}

SCENARIO_MAIN(SCENARIO(cancellation), SCENARIO(timeouts), SCENARIO(long_jumps),
              SCENARIO(jump_within), SCENARIO(unseen_jumps), SCENARIO(jump_from_handler),
              SCENARIO(signal_storm), SCENARIO(tail_calls), SCENARIO(recursion),
              SCENARIO(switch_stacks), SCENARIO(copied_stacks), SCENARIO(vfork_and_exec),
              SCENARIO(fork_inside), SCENARIO(exit_inside), SCENARIO(short_threads))
