/* `timemory run --pid`. The library does the measuring; we stop the program's threads when it asks,
 * and tell it when to end. Between those moments nothing is traced. */
#include "cli/run.h"

#include "base/log.h"
#include "cli/subcommand.h"

#ifndef __x86_64__

int tim_run_attach(struct tim_run *run)
{
    tim_run_refuse_target(run, "that works only on x86-64");
    return TIM_EXIT_TROUBLE;
}

#else

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/runner.h"
#include "cli/inject.h"
#include "cli/processes.h"
#include "os/clock.h"
#include "os/file.h"
#include "settings/describe.h"

#define BUSY_NAP_NS 200000
#define IDLE_NAP_NS 10000000
#define PATIENCE_NS (15 * TIM_NS_PER_SECOND)
#define LONGEST_STOP_NS (5 * TIM_NS_PER_SECOND)

struct session {
    struct tim_run *run;
    struct tim_tracee tracee;
    uintptr_t place;
    struct tim_attachment shared;
    struct tim_process_status at_start;
    struct tim_process_status latest;
};

#define SEND(session, member, size)                                              \
    tim_tracee_write(&(session)->tracee,                                         \
                     (session)->place + offsetof(struct tim_attachment, member), \
                     &(session)->shared.member, size)

/* False once the process has ended or become another program. */
static bool receive(struct session *session)
{
    return tim_tracee_read(&session->tracee, session->place, &session->shared,
                           offsetof(struct tim_attachment, answered));
}

static bool pack_settings(struct tim_attachment *shared)
{
    if (!tim_run_find_library(shared->strings))
        return false;
    char *at = shared->strings + strlen(shared->strings) + 1;
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, TIM_VARIABLE_PREFIX, strlen(TIM_VARIABLE_PREFIX)) != 0)
            continue;
        if (strlen(*entry) + 2 > (size_t) (shared->strings + sizeof shared->strings - at)) {
            tim_inform("the settings are longer than %d bytes", TIM_ATTACHMENT_TEXT_SIZE);
            return false;
        }
        at = stpcpy(at, *entry) + 1;
    }
    shared->command = getpid();
    return true;
}

static bool has(const tim_thread_ids *threads, pid_t id)
{
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i] == id)
            return true;
    return false;
}

static bool hold(struct session *session, pid_t thread, tim_thread_ids *held)
{
    struct tim_attachment *shared = &session->shared;
    struct user_regs_struct registers;
    if (shared->place_count + 2 > TIM_MOST_PLACES || !TIM_ARRAY_RESERVE(*held, held->count + 1))
        return false;
    int result = tim_tracee_hold(thread, &registers);
    if (result < 0)
        return result == -ESRCH;
    held->items[held->count++] = thread;
    shared->places[shared->place_count++] = registers.rip;
    if (tim_tracee_is_blocked(&registers))
        shared->places[shared->place_count++] = registers.rip - TIM_SYSCALL_SIZE;
    shared->place_count += (int64_t) tim_tracee_interrupted_places(
        &session->tracee, registers.rsp, shared->places + shared->place_count,
        TIM_MOST_PLACES - (size_t) shared->place_count);
    return true;
}

/* Until a look finds no new thread. */
static bool hold_all(struct session *session, tim_thread_ids *held)
{
    tim_thread_ids threads = { 0 };
    bool are_held = true;
    session->shared.place_count = 0;
    for (size_t before = SIZE_MAX; are_held && before != held->count;) {
        before = held->count;
        are_held = tim_tracee_threads(&session->tracee, &threads);
        for (size_t i = 0; are_held && i < threads.count; i++)
            are_held = threads.items[i] == session->shared.asker || has(held, threads.items[i]) ||
                       hold(session, threads.items[i], held);
    }
    TIM_ARRAY_FREE(threads);
    return are_held;
}

static void print_text(const struct session *session)
{
    char *text = malloc(session->shared.text_size);
    if (text &&
        tim_tracee_read(&session->tracee, session->shared.text, text, session->shared.text_size))
        fwrite(text, 1, session->shared.text_size, stderr);
    free(text);
}

static void answer(struct session *session)
{
    struct tim_attachment *shared = &session->shared;
    tim_thread_ids held = { 0 };
    if (shared->request == TIM_REQUEST_PRINT)
        print_text(session);
    else if (!hold_all(session, &held))
        shared->place_count = -1;
    shared->answered = shared->asked;
    if (SEND(session, places, sizeof shared->places) &&
        SEND(session, place_count, sizeof shared->place_count))
        SEND(session, answered, 1);
    int64_t end = tim_clock_ns(CLOCK_MONOTONIC) + LONGEST_STOP_NS;
    while (receive(session) && shared->asked == shared->answered &&
           tim_clock_ns(CLOCK_MONOTONIC) < end)
        tim_clock_sleep(BUSY_NAP_NS / 4);
    for (size_t i = 0; i < held.count; i++)
        tim_tracee_release(held.items[i]);
    TIM_ARRAY_FREE(held);
}

static void note_start(struct session *session)
{
    session->at_start = session->latest = tim_process_status(session->run->pid);
    session->run->started_monotonic_ns = tim_clock_ns(CLOCK_MONOTONIC);
    session->run->started_boottime_ns = tim_clock_ns(CLOCK_BOOTTIME);
    tim_run_write_outcome(session->run);
    tim_inform("attached to process %d; press Ctrl-C to detach", (int) session->run->pid);
}

static void note_usage(struct session *session)
{
    struct tim_process_status status = tim_process_status(session->run->pid);
    if (status.state && status.started_boottime_ns == session->at_start.started_boottime_ns)
        session->latest = status;
    long peak = tim_process_peak_kb(session->run->pid);
    session->run->usage.ru_maxrss = TIM_MAX(session->run->usage.ru_maxrss, peak);
}

static struct timeval to_timeval(int64_t ns)
{
    return (struct timeval){ ns / TIM_NS_PER_SECOND, ns % TIM_NS_PER_SECOND / 1000 };
}

static void note_end(struct session *session)
{
    struct tim_run *run = session->run;
    note_usage(session);
    run->elapsed_ns = tim_clock_ns(CLOCK_MONOTONIC) - run->started_monotonic_ns;
    run->usage.ru_utime = to_timeval(session->latest.user_ns - session->at_start.user_ns);
    run->usage.ru_stime = to_timeval(session->latest.system_ns - session->at_start.system_ns);
    run->attached_until = receive(session) ? TIM_ENDING_DETACHED : TIM_ENDING_GONE;
    run->has_ended = true;
}

/* Serves the library while the phase lasts. A signal asks it to end, and a second ends our waiting.
 */
static void serve(struct session *session, enum tim_attachment_phase phase, const sigset_t *endings)
{
    struct tim_attachment *shared = &session->shared;
    for (int64_t end = INT64_MAX;
         receive(session) && shared->phase == phase && tim_clock_ns(CLOCK_MONOTONIC) < end;) {
        tim_tracee_release_latecomers();
        if (shared->asked && shared->asked != shared->answered && receive(session))
            answer(session);
        if (phase == TIM_ATTACHMENT_MEASURING)
            note_usage(session);
        struct timespec nap = { .tv_nsec =
                                    phase == TIM_ATTACHMENT_LOADING ? BUSY_NAP_NS : IDLE_NAP_NS };
        if (sigtimedwait(endings, NULL, &nap) > 0) {
            end = shared->wants_to_detach ? 0 : tim_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
            shared->wants_to_detach = true;
            SEND(session, wants_to_detach, 1);
        }
    }
}

static const char *load(struct session *session, const sigset_t *endings)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", (int) session->tracee.pid);
    if ((session->tracee.memory = tim_file_open(path, O_RDWR)) < 0)
        return tim_run_explain_ptrace(-session->tracee.memory);
    int error;
    const char *failure = tim_inject(&session->tracee, &session->shared, &session->place, &error);
    if (failure)
        return error ? tim_run_explain_ptrace(error) : failure;
    struct tim_attachment *shared = &session->shared;
    shared->has_returned_thread = true;
    SEND(session, has_returned_thread, 1);
    serve(session, TIM_ATTACHMENT_LOADING, endings);
    switch (shared->phase) {
    case TIM_ATTACHMENT_LOADING:
        return receive(session) ? "the library did not start in time" : "it has ended";
    case TIM_ATTACHMENT_NOT_LOADED:
        tim_tracee_read(&session->tracee, session->place, shared, sizeof *shared - 1);
        return *shared->strings ? shared->strings : "it has another release of timemory";
    case TIM_ATTACHMENT_TAKEN:
        return "timemory measures it already, or has done so; a process is measured only once";
    case TIM_ATTACHMENT_NO_THREAD:
        return "it could not start a thread";
    default:
        return NULL;
    }
}

int tim_run_attach(struct tim_run *run)
{
    static struct session session;

    session = (struct session){ .run = run, .tracee.pid = run->target };
    if (!tim_run_inspect_target(run) || !tim_run_prepare_environment(run) ||
        !pack_settings(&session.shared))
        return TIM_EXIT_TROUBLE;
    unsetenv(TIM_RUNNER_VARIABLE); /* or our own copy of the library would measure us */

    /* Nor may we be stopped while we hold threads. */
    sigset_t all, endings;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&endings);
    for (const int *signal = (const int[]){ SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0 }; *signal;
         signal++)
        sigaddset(&endings, *signal);

    const char *failure = load(&session, &endings);
    if (failure) {
        tim_run_remove_folders(run);
        tim_run_refuse_target(run, failure);
        return TIM_EXIT_TROUBLE;
    }
    note_start(&session);
    serve(&session, TIM_ATTACHMENT_MEASURING, &endings);
    note_end(&session);
    tim_run_write_outcome(run);
    tim_run_collect_profiles(run);
    tim_run_summarize(run);
    return 0;
}

#endif
