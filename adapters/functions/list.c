#include "list.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "demangle.h"
#include "orders.h"

static const char *const mechanisms[TIM_MECHANISMS] = {
    [TIM_BY_NOTHING] = "declined", [TIM_BY_HOOKS] = "hooks",  [TIM_BY_SLED] = "sled",
    [TIM_BY_PAD] = "pad",          [TIM_BY_MOVING] = "moved",
};

/* Names come from a file, and must not steer the terminal. */
static void print_text(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *) text; *at; at++) {
        bool is_wide_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        fputc(*at < ' ' || *at == 0x7f || is_wide_control ? '?' : *at, out);
        at += is_wide_control;
    }
}

static void print_routine(FILE *out, const struct tim_routine *routine, const char *reason)
{
    char *demangled = tim_demangle(routine->name);
    fprintf(out, "  %-9s", mechanisms[reason ? TIM_BY_NOTHING : routine->mechanism]);
    print_text(out, demangled ? demangled : routine->name);
    fprintf(out, "%s%s\n", reason ? ": " : "", reason ? reason : "");
    free(demangled);
}

static void print_routines(FILE *out, const struct tim_object *object)
{
    size_t totals[TIM_MECHANISMS] = { 0 };
    size_t selected = 0;
    for (size_t i = 0; i < object->routines.count; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        if (!routine->is_selected || routine->is_part)
            continue;
        const char *reason = __atomic_load_n(&routine->state, __ATOMIC_ACQUIRE) == TIM_WAITING
                                 ? "another thread may be running its first instructions"
                                 : routine->declined;
        print_routine(out, routine, reason);
        totals[reason ? TIM_BY_NOTHING : routine->mechanism]++;
        selected++;
    }
    fprintf(out, "  %zu of %zu functions taken", selected - totals[TIM_BY_NOTHING], selected);
    for (size_t i = TIM_BY_NOTHING + 1; i < TIM_MECHANISMS; i++)
        if (totals[i])
            fprintf(out, ", %zu %s", totals[i], mechanisms[i]);
    fprintf(out, "; %zu declined\n", totals[TIM_BY_NOTHING]);
}

/* In whole lines, since other processes write there too. A reader that has left, as `head` does,
 * must not end the program. */
static void write_lines(const char *text, size_t size)
{
    sigset_t broken_pipe, before, pending;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    sigpending(&pending);
    ssize_t written = 0;
    for (; size && written >= 0; text += written > 0 ? written : 0) {
        const char *last = size > PIPE_BUF ? memrchr(text, '\n', PIPE_BUF) : NULL;
        do
            written = write(STDERR_FILENO, text, last ? (size_t) (last + 1 - text) : size);
        while (written < 0 && errno == EINTR);
        size -= written > 0 ? (size_t) written : 0;
    }
    if (written < 0 && errno == EPIPE && !sigismember(&pending, SIGPIPE))
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void tim_list_object(const struct tim_object *object)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    fputs("timemory: functions of ", out);
    print_text(out, object->path);
    fputc('\n', out);
    if (object->declined)
        fprintf(out, "  all declined: %s\n", object->declined);
    else
        print_routines(out, object);
    if (fclose(out) == 0 && !tim_recorder->print_in_command(text, size))
        write_lines(text, size);
    free(text);
}

static FILE *command_listing(void)
{
    static FILE *out;

    const char *descriptor = tim_order(TIMEMORY_ORDER_LISTING);
    if (!out && *descriptor)
        out = fdopen((int) strtol(descriptor, NULL, 10), "w");
    return out;
}

void tim_list_for_command(const struct tim_object *object)
{
    FILE *out = command_listing();
    uint64_t reached = 0;
    for (size_t i = 0; out && i < object->routines.count; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        uint64_t end = routine->address + routine->size;
        bool overlaps = routine->address < reached ||
                        (i + 1 < object->routines.count && routine[1].address < end);
        reached = end > reached ? end : reached;
        if (routine->is_part)
            continue;
        char *demangled = tim_demangle(routine->name);
        fprintf(out, "%d\t%d\t%zu\t", !object->declined && tim_is_wanted(routine), overlaps,
                (size_t) routine->size);
        print_text(out, routine->source ? routine->source : object->name);
        fputc('\t', out);
        print_text(out, demangled ? demangled : routine->name);
        fputc('\n', out);
        free(demangled);
    }
}

void tim_list_end_for_command(void)
{
    FILE *out = command_listing();
    if (out)
        syscall(SYS_exit_group, fflush(out) != 0);
}
