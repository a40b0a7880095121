/* Starts the program and stands in for it, so that whoever started us cannot tell the difference.
 *
 * The program stays in our process group, so a signal for the group, as from a terminal, reaches it
 * directly, and passing that on would deliver it twice. Nothing in a signal says whom else it was
 * sent to. So a third process in the group, the witness, is asked whether it got the signal too. */
#include "cli/run.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/processes.h"
#include "os/clock.h"
#include "os/file.h"

#define WATCH_INTERVAL_MS 100
#define PATIENCE_MS 2000
#define WATCH_THE_PROGRAM 0 /* a request; the others are signal numbers */

static struct {
    pid_t pid; /* 0 if there is none */
    int socket;
} witness;

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* If we held the program's pipes open, their other ends would not see it close them. */
static void close_descriptors_except(int first, int second)
{
    int kept = TIM_MAX(first, second);
    for (int fd = 0; fd < kept; fd++)
        if (fd != STDERR_FILENO && fd != first && fd != second)
            close(fd);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, kept + 1, ~0U, 0) == 0)
        return;
#endif
    for (int fd = kept + 1; fd < FD_SETSIZE; fd++)
        close(fd);
}

static bool is_stopped(pid_t pid)
{
    char state = tim_process_status(pid).state;
    return !state || state == 'T' || state == 't';
}

/* We stop when the program does. If only the program is then continued, the witness wakes us. */
static _Noreturn void be_witness(int socket, pid_t program)
{
    prctl(PR_SET_NAME, "tim-witness"); /* `killall timemory` must not look like a group's signal */
    close_descriptors_except(socket, socket);
    close(STDERR_FILENO);
    for (int request = -1;;) {
        struct pollfd asked = { socket, POLLIN, 0 };
        if (poll(&asked, 1, request == WATCH_THE_PROGRAM ? WATCH_INTERVAL_MS : -1) == 0) {
            if (!is_stopped(program))
                kill(getppid(), SIGCONT);
            continue;
        }
        if (read(socket, &request, sizeof request) != sizeof request)
            _exit(0);
        sigset_t wanted = only(request);
        bool got = request != WATCH_THE_PROGRAM &&
                   sigtimedwait(&wanted, NULL, &(struct timespec){ 0 }) == request;
        send(socket, &got, sizeof got, MSG_NOSIGNAL);
    }
}

static void start_witness(pid_t program)
{
    int sockets[2];
    witness.socket = STDERR_FILENO;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return;
    pid_t pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        be_witness(sockets[1], program);
    }
    close(sockets[1]);
    witness.pid = pid > 0 ? pid : 0;
    witness.socket = sockets[0];
}

pid_t tim_run_witness(void)
{
    return witness.pid;
}

void tim_run_end_witness(void)
{
    if (witness.pid && kill(witness.pid, SIGKILL) == 0)
        waitpid(witness.pid, NULL, 0);
    witness.pid = 0;
}

/* Without a witness the answer is no. */
static bool ask_witness(int request)
{
    bool answer;
    struct pollfd answered = { witness.socket, POLLIN, 0 };
    if (witness.pid && send(witness.socket, &request, sizeof request, MSG_NOSIGNAL) > 0 &&
        poll(&answered, 1, PATIENCE_MS) > 0 && read(witness.socket, &answer, sizeof answer) > 0)
        return answer;
    tim_run_end_witness();
    return false;
}

/* The program waits at `gate` until the witness is there. Its errno comes back the same way. */
static _Noreturn void become_program(const struct tim_run *run, int gate, const sigset_t *mask,
                                     const struct sigaction *on_child)
{
    if (!run->withheld_signals)
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
    int error;
    if (read(gate, &error, 1) == 1) {
        sigaction(SIGCHLD, on_child, NULL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        tim_run_execute(run->arguments);
        error = errno;
        send(gate, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(TIM_EXIT_NOT_FOUND);
}

void tim_run_fill_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

int tim_run_start(struct tim_run *run)
{
    sigset_t all, mask;
    struct sigaction on_child;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    /* Were it ignored, the exit status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);

    /* No socket of ours may take the place of a standard stream that is closed. */
    tim_run_fill_standard_streams();

    int gate[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0 || (run->pid = fork()) < 0)
        return errno;
    if (run->pid == 0) {
        close(gate[0]);
        become_program(run, gate[1], &mask, &on_child);
    }
    close(gate[1]);
    start_witness(run->pid);
    close_descriptors_except(witness.socket, gate[0]);
    if (run->before_exec)
        run->before_exec(run->pid);
    run->started_monotonic_ns = tim_clock_ns(CLOCK_MONOTONIC);
    run->started_boottime_ns = tim_clock_ns(CLOCK_BOOTTIME);
    int error = 0;
    if (send(gate[0], "", 1, MSG_NOSIGNAL) == 1 && read(gate[0], &error, sizeof error) > 0) {
        waitpid(run->pid, NULL, 0);
        tim_run_end_witness();
    }
    close(gate[0]);
    return error;
}

static void suffer(int number)
{
    sigset_t set = only(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/* Two of these in quick succession can merge in the witness, and not here. */
static bool is_from_terminal(const siginfo_t *info)
{
    int number = info->si_signo;
    return info->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGTSTP || number == SIGTTIN ||
            number == SIGTTOU || number == SIGWINCH);
}

static void suffer_unless_ignored(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        suffer(number);
}

void tim_run_pass_on(const struct tim_run *run, const siginfo_t *info)
{
    pid_t program = run->pid;
    bool is_ours = info->si_code == SI_USER && info->si_pid &&
                   (info->si_pid == witness.pid || info->si_pid == getpid());
    bool was_for_group = ask_witness(info->si_signo) || is_from_terminal(info);
    if (is_ours || (was_for_group && getpgid(program) == getpgrp()))
        return;
    if (run->withheld_signals && sigismember(run->withheld_signals, info->si_signo))
        suffer_unless_ignored(info->si_signo);
    else if (info->si_code == SI_QUEUE)
        sigqueue(program, info->si_signo, info->si_value);
    else
        kill(program, info->si_signo);
}

void tim_run_stop_likewise(int number)
{
    ask_witness(number); /* stopping uses up our copy, so take its too */
    ask_witness(WATCH_THE_PROGRAM);
    suffer(number);
}

int tim_run_end_likewise(const struct tim_run *run)
{
    if (!WIFSIGNALED(run->status))
        return WEXITSTATUS(run->status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the program's */
    suffer(WTERMSIG(run->status));
    return 128 + WTERMSIG(run->status); /* the first process of a container cannot kill itself */
}
