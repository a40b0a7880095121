/* Compares our walk of a stack with libgcc's. Links the static library, for its internals. */
#include <alloca.h>
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "sample/unwind.h"
#include "scenario.h"

#define DEEPEST 128
#define NOINLINE __attribute__((noinline))

#ifdef __x86_64__
#define INSTRUCTION(context) (context)->uc_mcontext.gregs[REG_RIP]
#define STACK(context) (context)->uc_mcontext.gregs[REG_RSP]
#define REGISTERS(context) (context)->uc_mcontext.gregs
#else
#define INSTRUCTION(context) (context)->uc_mcontext.pc
#define STACK(context) (context)->uc_mcontext.sp
#define REGISTERS(context) (context)->uc_mcontext.regs
#endif

static volatile int compared;
static volatile double sink;

static int walk(struct tim_unwinder *unwinder, uintptr_t *addresses)
{
    int count = 0;
    while (count < DEEPEST && tim_unwind_next(unwinder))
        addresses[count++] = unwinder->address;
    return count;
}

/* In the last two instructions of a realigned frame, GCC's table still says where rbp was saved,
 * relative to the rbp that has just been restored. libgcc crashes on that. */
static bool has_wrong_table(const ucontext_t *context)
{
    static const char restore_stack[] = { 0x49, (char) 0x8d, 0x62, (char) 0xf8 };
    const char *at = (const char *) INSTRUCTION(context);
    return memcmp(at - (*at == (char) 0xc3 ? 4 : 0), restore_stack, 4) == 0;
}

static void compare_with_libgcc(int number, siginfo_t *info, void *context)
{
    (void) number, (void) info;
    void *theirs[DEEPEST];
    uintptr_t ours[DEEPEST];
    struct tim_unwinder unwinder;
    tim_unwind_from_context(&unwinder, context);
    int count = walk(&unwinder, ours);
    if (has_wrong_table(context))
        return;
    int their_count = backtrace(theirs, DEEPEST);
    bool is_in_stub = TIM_HAS_LINK_REGISTER && their_count == 3; /* where libgcc gives up */
    CHECK(unwinder.is_complete && count >= 3 && (is_in_stub || their_count == count + 2));
    for (int i = 0; i < their_count - 2; i++)
        CHECK((uintptr_t) theirs[i + 2] - ours[i] <= 1);
    compared++;
}

static int by_sine(const void *first, const void *second)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return sin(*(const int *) first) < sin(*(const int *) second) ? -1 : 1;
}

/* NOLINTBEGIN(bugprone-signal-handler): the signal comes from raise */
static NOINLINE void sort(int count)
{
    int *items = alloca(count * sizeof *items);
    for (int i = 0; i < count; i++)
        items[i] = i;
    qsort(items, count, sizeof *items, by_sine);
    sink = items[0];
}

static NOINLINE void realigned(int depth)
{
    _Alignas(64) char text[64];
    snprintf(text, sizeof text, "%g", sink + depth);
    depth ? realigned(depth - 1) : sort(50 + (int) strlen(text));
    sink = text[0];
}

static void in_handler(int number)
{
    realigned(number % 2);
}
/* NOLINTEND(bugprone-signal-handler) */

static void *work(void *unused)
{
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
    for (int goal = compared + 2000; compared < goal;) {
        realigned(3);
        raise(SIGUSR1);
    }
    pthread_sigmask(SIG_BLOCK, &alarms, NULL);
    return unused;
}

static void everywhere(void)
{
    void *first[1];
    backtrace(first, 1); /* loads libgcc */
    struct sigaction action = { .sa_sigaction = compare_with_libgcc, .sa_flags = SA_SIGINFO };
    sigaction(SIGALRM, &action, NULL);
    signal(SIGUSR1, in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
    work(NULL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* Registers and stack that make no sense, at instructions that do. */
static void garbage(void)
{
    static uintptr_t stack[512];
    const uintptr_t places[] = { (uintptr_t) qsort, (uintptr_t) realigned, (uintptr_t) stack,
                                 (uintptr_t) snprintf, 0 };
    srandom(1);
    long frames = 0;
    for (int round = 0; round < 5000; round++) {
        ucontext_t context;
        for (size_t i = 0; i < TIM_COUNT_OF(stack); i++)
            stack[i] = places[random() % 5] + random() % 4096;
        for (size_t i = 0; i < TIM_COUNT_OF(REGISTERS(&context)); i++)
            REGISTERS(&context)[i] = (greg_t) (stack[i] & -8);
        INSTRUCTION(&context) = (greg_t) (stack[64] & -8);
        STACK(&context) = (greg_t) (round % 2 ? (uintptr_t) stack : stack[65] & -8);
        uintptr_t addresses[DEEPEST];
        struct tim_unwinder unwinder;
        tim_unwind_from_context(&unwinder, &context);
        frames += walk(&unwinder, addresses);
    }
    CHECK(frames > 6000);
}

static void compare_with_copy(int number, siginfo_t *info, void *context)
{
    (void) number, (void) info;
    static uintptr_t copy[4096];
    const ucontext_t *registers = context;
    uintptr_t whole[DEEPEST];
    uintptr_t partial[DEEPEST];
    struct tim_unwinder unwinder;
    tim_unwind_from_context(&unwinder, context);
    int count = walk(&unwinder, whole);
    tim_unwind_from_copy(&unwinder, INSTRUCTION(registers), STACK(registers), copy,
                         tim_memory_copy(copy, STACK(registers), sizeof copy));
    CHECK(count >= 6 && walk(&unwinder, partial) == count && unwinder.is_complete);
    CHECK(memcmp(whole, partial, count * sizeof *whole) == 0);
    compared++;
}

static NOINLINE void signal_self(int depth)
{
    volatile char local[200];
    local[0] = (char) depth;
    depth ? signal_self(depth - 1) : (void) kill(getpid(), SIGUSR1);
    sink = local[0];
}

static void from_two_registers(void)
{
    struct sigaction action = { .sa_sigaction = compare_with_copy, .sa_flags = SA_SIGINFO };
    sigaction(SIGUSR1, &action, NULL);
    realigned(5); /* leaves old return addresses on the stack */
    signal_self(3);
    CHECK(compared == 1);
}

SCENARIO_MAIN(SCENARIO(everywhere), SCENARIO(garbage), SCENARIO(from_two_registers))
