/* Ways to die with signal detection on. The allocator can be made to hang, as if it were locked. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "scenario.h"

#define NOINLINE __attribute__((noinline))
#define WILD ((volatile int *) 0x1230)

static volatile int *volatile wild = WILD;
static volatile bool malloc_crashes;
static volatile bool malloc_is_broken;

static void say(const char *text)
{
    CHECK(write(STDOUT_FILENO, text, strlen(text)) > 0);
}

NOINLINE void touch_wild_pointer(void)
{
    *wild = 1;
    say("survived\n");
}

#ifndef SANITIZED
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");

void *malloc(size_t size)
{
    CHECK(!malloc_is_broken);
    if (malloc_crashes) {
        malloc_is_broken = true;
        touch_wild_pointer();
    }
    return libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    CHECK(!malloc_is_broken);
    return libc_calloc(nmemb, size);
}
#endif

static void begin(void)
{
    timemory_push_region("outer");
    laps("done", 300);
    timemory_push_region("open");
}

static void enable_and_begin(void)
{
    CHECK(timemory_signals_enable(NULL) == 0);
    begin();
}

static void fault(void)
{
    begin();
    printf("never flushed\n");
    touch_wild_pointer();
}

static void raises(void)
{
    begin();
    raise((int) number_argument(0));
}

static void aborts(void)
{
    enable_and_begin();
    abort();
}

static NOINLINE int recurse(int depth, bool marks) /* NOLINT(misc-no-recursion) */
{
    volatile char room[200] = { (char) depth };
    if (marks)
        timemory_push_region("deeper");
    return depth < 0 ? 0 : recurse(depth + 1, marks) + room[0];
}

static void overflow(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 1 << 20;
    setrlimit(RLIMIT_STACK, &limit);
    enable_and_begin();
    recurse(0, false);
}

static pthread_barrier_t barrier;

static void *overflow_thread(void *marks)
{
    pthread_barrier_wait(&barrier);
    recurse(0, marks != NULL);
    return NULL;
}

static pthread_t start_small(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 48 << 10);
    CHECK(pthread_create(&thread, &small, body, argument) == 0);
    return thread;
}

static void overflow_in_thread(void)
{
    pthread_barrier_init(&barrier, NULL, 1);
    enable_and_begin();
    pthread_join(start_small(overflow_thread, NULL), NULL);
}

static void overflow_in_markers_of_older_thread(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_small(overflow_thread, "marks");
    enable_and_begin();
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

static void *fault_together(void *unused)
{
    pthread_barrier_wait(&barrier);
    touch_wild_pointer();
    return unused;
}

static void all_at_once(void)
{
    pthread_barrier_init(&barrier, NULL, 8);
    enable_and_begin();
    for (int i = 0; i < 7; i++)
        start_small(fault_together, NULL);
    fault_together(NULL);
}

static void let_main_go(int number)
{
    (void) number;
    pthread_barrier_wait(&barrier);
    nap_ms(100);
}

static void main_exits_meanwhile(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    enable_and_begin();
    timemory_signals_set_action(let_main_go);
    start_small(fault_together, NULL);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void in_malloc(void)
{
    enable_and_begin();
    timemory_push_trace("_Z5solvev");
    malloc_crashes = true;
    void *volatile block = malloc(1);
    free(block);
}

static int fault_in_callback(struct dl_phdr_info *info, size_t size, void *data)
{
    (void) info, (void) size, (void) data;
    touch_wild_pointer();
    return 0;
}

static int hold_loader(struct dl_phdr_info *info, size_t size, void *data)
{
    (void) info, (void) size, (void) data;
    pthread_barrier_wait(&barrier);
    nap_ms(600000);
    return 0;
}

static void *sit_in_loader(void *unused)
{
    dl_iterate_phdr(hold_loader, NULL);
    return unused;
}

static void in_loader(void)
{
    enable_and_begin();
    dl_iterate_phdr(fault_in_callback, NULL);
}

static void with_loader_locked(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    enable_and_begin();
    start_small(sit_in_loader, NULL);
    fault_together(NULL);
}

static void in_marker(void)
{
    enable_and_begin();
    timemory_push_region((const char *) wild);
}

static void hang(int number)
{
    (void) number;
    nap_ms(600000);
}

static void crash_again(int number)
{
    (void) number;
    *(wild + 4) = 1;
}

static void tell(int number)
{
    say(number == SIGSEGV ? "action\n" : "wrong signal\n");
}

static void with_action(void)
{
    enable_and_begin();
    const char *kind = scenario_arguments[0];
    timemory_signals_set_action(strcmp(kind, "hangs") == 0     ? hang
                                : strcmp(kind, "crashes") == 0 ? crash_again
                                                               : tell);
    touch_wild_pointer();
}

static void with_stderr_full(void)
{
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    while (write(ends[1], "x", 1) == 1)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    dup2(ends[1], STDERR_FILENO);
    enable_and_begin();
    touch_wild_pointer();
}

static void install(int number, void (*handler)(int), int flags)
{
    sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

static void give_up(int number)
{
    const char *how = scenario_arguments[0];
    say("own handler\n");
    if (strcmp(how, "exit") == 0)
        _exit(42);
    if (strcmp(how, "once") != 0)
        install(number, SIG_DFL, 0);
    if (strcmp(how, "raise") == 0)
        raise(number);
}

static void own_handler_gives_up(void)
{
    install(SIGSEGV, give_up, strcmp(scenario_arguments[0], "once") ? SA_NODEFER : SA_RESETHAND);
    enable_and_begin();
    touch_wild_pointer();
}

static void note(int number)
{
    (void) number;
    say("own handler\n");
}

static void own_handler_returns_to_abort(void)
{
    install(SIGABRT, note, 0);
    enable_and_begin();
    raise(SIGABRT);
    laps("later", 1);
    abort();
}

static sigjmp_buf safety;

static void jump_back(int number)
{
    siglongjmp(safety, number);
}

static void unprotect(int number, siginfo_t *info, void *context)
{
    (void) number, (void) context;
    mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
}

static void own_handlers_recover(void)
{
    sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = unprotect, .sa_flags = SA_SIGINFO },
              NULL);
    install(SIGILL, jump_back, 0);
    enable_and_begin();
    wild = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch_wild_pointer();
    if (!sigsetjmp(safety, 1))
        raise(SIGILL);
    laps("later", 1);
    _exit(0);
}

static void (*handler_of(int number))(int)
{
    struct sigaction now;
    sigaction(number, NULL, &now);
    return now.sa_handler;
}

static void on_and_off(void)
{
    install(SIGQUIT, note, SA_NODEFER);
    install(SIGILL, SIG_IGN, 0);
    void (*first)(int) = handler_of(SIGBUS);
    struct timemory_signals_options term = { sizeof term, TIMEMORY_SIGNAL(SIGTERM) };
    for (int round = 0; round < 2; round++) {
        CHECK(timemory_signals_enable(NULL) == 0 && timemory_signals_enable(&term) == 0);
        CHECK(handler_of(SIGQUIT) != note && handler_of(SIGBUS) != first);
        CHECK(handler_of(SIGILL) == SIG_IGN && handler_of(SIGTERM) == SIG_DFL);
        install(SIGABRT, note, 0);
        round ? timemory_finalize_library() : timemory_signals_disable();
        CHECK(handler_of(SIGQUIT) == note && handler_of(SIGBUS) == first);
        CHECK(handler_of(SIGABRT) == note);
    }
}

static void refusals(void)
{
    struct timemory_signals_options kill = { sizeof kill, TIMEMORY_SIGNAL(SIGKILL) };
    CHECK(timemory_signals_enable(&kill) == -EINVAL);
    CHECK(timemory_signals_enable(&(struct timemory_signals_options){ 0 }) == -EINVAL);
    timemory_setting_set("allow_signal_handler", "off");
    CHECK(timemory_signals_enable(NULL) == -EPERM);
}

static void in_child(void)
{
    enable_and_begin();
    int status;
    if (fork() == 0) {
        laps("child", 2);
        touch_wild_pointer();
    }
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static void *do_nothing(void *result)
{
    return result;
}

static long pages_mapped(void)
{
    char text[64] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    return strtol(text, NULL, 10);
}

static void threads_give_their_stacks_back(void)
{
    enable_and_begin();
    long before = pages_mapped();
    for (int i = 0; i < 200; i++) {
        void *result;
        CHECK(pthread_join(start_small(do_nothing, &before), &result) == 0 && result == &before);
    }
    CHECK(pages_mapped() - before < 500);
}

SCENARIO_MAIN(SCENARIO(fault), SCENARIO(raises), SCENARIO(aborts), SCENARIO(overflow),
              SCENARIO(overflow_in_thread), SCENARIO(overflow_in_markers_of_older_thread),
              SCENARIO(all_at_once), SCENARIO(main_exits_meanwhile), SCENARIO(in_malloc),
              SCENARIO(in_loader), SCENARIO(with_loader_locked), SCENARIO(in_marker),
              SCENARIO(with_action), SCENARIO(with_stderr_full), SCENARIO(own_handler_gives_up),
              SCENARIO(own_handler_returns_to_abort), SCENARIO(own_handlers_recover),
              SCENARIO(on_and_off), SCENARIO(refusals), SCENARIO(in_child),
              SCENARIO(threads_give_their_stacks_back))
