/* An actor, whose every rate is known exactly. Beyond the words of actor.h:
 *
 *   =ops,bytes      declare work            uN     the process uses N nanoseconds of CPU
 *   [ ]             in a forked child       xN     exit with that status
 *   K               be killed               T      trap invalid arithmetic
 *   P R             pause, resume */
#include <fenv.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#define ACTS_CPU_TIME true
#include "actor.h"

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

static bool act_other(const char *word)
{
    switch (word[0]) {
    case '=':
        declare(word + 1);
        break;
    case 'u':
        used_ns += atoll(word + 1);
        break;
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
        return false;
    }
    return true;
}
