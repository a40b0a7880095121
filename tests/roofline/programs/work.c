/* Acts out its arguments. Its clocks move only when told to, so with TIMEMORY_CLOCK=monotonic every
 * rate is known exactly. Each thread has a clock of its own, so those that it starts in turn seem
 * to run together.
 *
 *   +label -label   push, pop               123    let that many nanoseconds pass
 *   =ops,bytes      declare work            uN     the process uses N nanoseconds of CPU
 *   { ... }         on a new thread         [ ]    in a forked child
 *   K               be killed               xN     exit with that status
 *   P R             pause, resume           T      trap invalid arithmetic */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "scenario.h"

static __thread long long now_ns = 1000000000;
static long long spawned_at_ns, used_ns;
static char **next_word;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_PROCESS_CPUTIME_ID)
        return (int) syscall(SYS_clock_gettime, clock, time);
    long long ns = clock == CLOCK_MONOTONIC ? now_ns : used_ns;
    *time = (struct timespec){ ns / 1000000000, ns % 1000000000 };
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int uname(struct utsname *names)
{
    int result = (int) syscall(SYS_uname, names);
    const char *host = getenv("PRETENDED_HOST");
    if (host)
        snprintf(names->nodename, sizeof names->nodename, "%s", host);
    return result;
}

static void declare(const char *amounts)
{
    char *comma;
    double operations = strtod(amounts, &comma);
    double bytes = strtod(comma + 1, NULL);
    errno = EDOM;
    timemory_declare_work(operations, bytes);
    CHECK(errno == EDOM);
}

static void wait_for_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        return;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    while (**next_word++ != ']')
        continue;
}

static void *act(void *is_worker)
{
    if (is_worker)
        now_ns = spawned_at_ns;
    while (*next_word) {
        const char *word = *next_word++;
        pthread_t thread;
        switch (word[0]) {
        case '+':
            timemory_push_region(word + 1);
            break;
        case '-':
            timemory_pop_region(word + 1);
            break;
        case '=':
            declare(word + 1);
            break;
        case 'u':
            used_ns += atoll(word + 1);
            break;
        case '{':
            spawned_at_ns = now_ns;
            CHECK(pthread_create(&thread, NULL, act, &spawned_at_ns) == 0);
            pthread_join(thread, NULL);
            break;
        case '}':
            return NULL;
        case '[':
            wait_for_child();
            break;
        case ']':
        case 'x':
            exit(atoi(word + 1));
        case 'K':
            raise(SIGKILL);
            break;
        case 'P':
            timemory_pause();
            break;
        case 'R':
            timemory_resume();
            break;
        case 'T':
            feenableexcept(FE_INVALID);
            break;
        default:
            now_ns += atoll(word);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    next_word = argv + 1;
    act(NULL);
    return 0;
}
