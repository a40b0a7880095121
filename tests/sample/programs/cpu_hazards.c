/* Programs that sampling could break. Each passes without sampling too. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>

#include "burning.h"

static void *wait_briefly(void *unused)
{
    int poller = epoll_create1(0);
    struct timespec instant = { 0, 1000 };
    struct epoll_event event;
    sigset_t none;
    sigemptyset(&none);
    block_everything();
    for (int i = 0; thread_seconds() < 0.25; i++) {
        spin(i % 4000);
        CHECK(nanosleep(&instant, NULL) == 0);
        CHECK(ppoll(NULL, 0, &instant, &none) == 0);
        CHECK(poll(NULL, 0, i % 64 == 0) == 0);
        CHECK(epoll_wait(poller, &event, 1, i % 64 == 1) == 0);
    }
    return unused;
}

static void waits(void)
{
    pthread_t threads[] = { start_thread(wait_briefly, NULL), start_thread(wait_briefly, NULL) };
    CHECK(sleep(1) == 0);
    join(threads[0]);
    join(threads[1]);
}

static volatile sig_atomic_t arrivals[NSIG];

static void count(int number)
{
    arrivals[number]++;
}

static void own_timers(void)
{
    struct sigaction action;
    CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(signal(SIGPROF, count) == SIG_DFL && signal(SIGALRM, count) == SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_usec = 20000 }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 20000 }, NULL);
    burn(0.1);
    /* The first timer counts ticks, which can miss a thread that keeps reading its CPU clock. */
    while (!arrivals[SIGPROF])
        seconds_on(CLOCK_MONOTONIC); /* ThreadSanitizer delivers signals only in calls */
    CHECK(arrivals[SIGPROF] == 1 && arrivals[SIGALRM] == 1);
}

static bool is_blocked(int number)
{
    sigset_t mask;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

static void count_with_info(int number, siginfo_t *info, void *context)
{
    CHECK(info->si_pid == getpid() && context);
    CHECK(is_blocked(SIGURG) && is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
    count(number);
}

static void own_handler(void)
{
    CHECK(signal(SIGURG, count) == SIG_DFL);
    burn(0.025);
    CHECK(arrivals[SIGURG] == 0 && raise(SIGURG) == 0 && arrivals[SIGURG] == 1);

    struct sigaction action = { .sa_sigaction = count_with_info,
                                .sa_flags = SA_SIGINFO | SA_RESETHAND };
    struct sigaction old;
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK(sigaction(SIGURG, &action, &old) == 0 && old.sa_handler == count);
    burn(0.025);
    CHECK(raise(SIGURG) == 0 && raise(SIGURG) == 0 && arrivals[SIGURG] == 2);
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    burn(0.025);

    sigset_t none, pending;
    sigemptyset(&none);
    signal(SIGURG, count);
    block_everything();
    CHECK(raise(SIGURG) == 0 && arrivals[SIGURG] == 2);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGURG));
    CHECK(sigsuspend(&none) == -1 && arrivals[SIGURG] == 3 && is_blocked(SIGURG));
    CHECK(raise(SIGURG) == 0 && arrivals[SIGURG] == 3);
    CHECK(sigprocmask(SIG_SETMASK, &none, NULL) == 0 && arrivals[SIGURG] == 4);

    sigjmp_buf jump;
    if (!sigsetjmp(jump, 1)) {
        block_everything();
        siglongjmp(jump, 1);
    }
    CHECK(!is_blocked(SIGURG) && raise(SIGURG) == 0 && arrivals[SIGURG] == 5);
    burn(0.025);
}

static void *wait_for_two(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    int number;
    siginfo_t info;
    CHECK(is_blocked(SIGURG));
    burn(0.025);
    CHECK(sigwait(&all, &number) == 0 && number == SIGUSR1);
    burn(0.025);
    CHECK(sigwaitinfo(&all, &info) == SIGURG && info.si_pid == getpid());
    return unused;
}

static void waits_for_signals(void)
{
    sigset_t all, pending;
    sigfillset(&all);
    block_everything();
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    struct signalfd_siginfo info;
    for (int i = 0; i < 500; i++) {
        burn(0.0001);
        CHECK(read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){ 0 }) == -1 && errno == EAGAIN);
        CHECK(sigpending(&pending) == 0 && sigisemptyset(&pending));
    }
    pthread_t waiter = start_thread(wait_for_two, NULL);
    kill(getpid(), SIGUSR1);
    nap_ms(20);
    kill(getpid(), SIGURG);
    join(waiter);
    kill(getpid(), SIGURG);
    CHECK(read(fd, &info, sizeof info) > 0 && info.ssi_signo == SIGURG);
    CHECK(read(fd, &info, sizeof info) == -1);
}

static void burn_a_little(void)
{
    burn(0.04);
}

static void burn_in_handler(int number)
{
    stack_t stack;
    CHECK(number && sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
    burn_a_little();
}

static char *guarded(size_t size)
{
    char *pages =
        mmap(NULL, 65536 + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages, 65536, PROT_NONE) == 0);
    return pages + 65536;
}

static void *use_small_stacks(void *unused)
{
    static ucontext_t caller, coroutine;
    burn_a_little();
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){ .ss_sp = guarded(1024), .ss_size = 1024 };
    coroutine.uc_link = &caller;
    makecontext(&coroutine, burn_a_little, 0);
    swapcontext(&caller, &coroutine);

    size_t size = (size_t) sysconf(_SC_MINSIGSTKSZ) + 2048;
    stack_t old, own = { .ss_sp = guarded(size), .ss_size = size };
    CHECK(sigaltstack(&own, &old) == 0 && old.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_sp == own.ss_sp && old.ss_size == size);
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = burn_in_handler, .sa_flags = SA_ONSTACK },
              NULL);
    raise(SIGUSR1);
    return unused;
}

static void small_stacks(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &attributes, use_small_stacks, NULL) == 0);
    join(thread);
}

static atomic_bool exiting;

static void *churn(void *kind)
{
    for (size_t i = 0;; i++) {
        void *frames[16];
        void *block = NULL;
        if ((long) kind == 0) {
            CHECK((block = dlopen("libresolv.so.2", RTLD_NOW)));
            /* glibc's exit lowers open counts without its lock, and so can lose this one. */
            CHECK(dlclose(block) == 0 || exiting);
        } else if ((long) kind == 1) {
            CHECK(backtrace(frames, 16) > 0);
        } else {
            errno = EDOM;
            spin(100);
            CHECK(errno == EDOM && (block = malloc(i % 5000 + 1)));
            __asm__ volatile("" : : "r"(block) : "memory");
            free(block);
            laps("hot", 1);
        }
    }
    return NULL;
}

/* The threads are still at it when the process ends. */
static void awkward_places(void)
{
    for (long kind = 0; kind < 3; kind++)
        pthread_detach(start_thread(churn, (void *) kind));
    atexit(burn_a_little);
    burn(0.02);
    exiting = true;
}

static void after_finalizing(void)
{
    burn(0.1);
    timemory_finalize_library();
    burn(0.05);
}

static void *burn_until_cancelled(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT: it is the hazard */
    for (;;)
        spin(1000);
    return unused;
}

static void cancelled(void)
{
    for (int i = 0; i < 20; i++) {
        pthread_t thread = start_thread(burn_until_cancelled, NULL);
        nap_ms(6);
        pthread_cancel(thread);
        join(thread);
    }
}

static FRAME void large_fork(void)
{
    /* Reading fills the page tables, which is what a fork takes its time over. */
    size_t size = (size_t) 2 << 30;
    volatile char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise((void *) pages, size, MADV_NOHUGEPAGE);
    pages[0] = 1;
    for (size_t at = 0; at < size; at += 4096)
        (void) pages[at];
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        wait_for(child);
    }
    burn(0.05);
}

static void execs(void)
{
    burn(0.1);
    block_everything();
    pid_t child = vfork(); /* NOLINT: it is the hazard */
    if (child == 0) {
        signal(SIGURG, SIG_IGN);                              /* NOLINT */
        sigprocmask(SIG_SETMASK, &(sigset_t){ { 0 } }, NULL); /* NOLINT */
        _exit(0);
    }
    wait_for(child);
    CHECK(is_blocked(SIGURG) && signal(SIGURG, SIG_DFL) == SIG_DFL);
    execle("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done", NULL,
           (char *[]){ NULL });
    CHECK(false);
}

static void descriptors(void)
{
    for (double end = thread_seconds() + 0.2; thread_seconds() < end;) {
        close(0);
        spin(5000);
        CHECK(open("/dev/null", O_RDONLY) == 0);
        if (thread_seconds() > end - 0.01)
            usleep(100);
    }
    closefrom(3);
    burn(0.05);
}

SCENARIO_MAIN(SCENARIO(waits), SCENARIO(own_timers), SCENARIO(own_handler),
              SCENARIO(waits_for_signals), SCENARIO(small_stacks), SCENARIO(awkward_places),
              SCENARIO(after_finalizing), SCENARIO(cancelled), SCENARIO(large_fork),
              SCENARIO(execs), SCENARIO(descriptors))
