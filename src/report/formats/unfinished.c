#include "report/formats/unfinished.h"

#include <stdio.h>

#include "base/json.h"
#include "os/clock.h"
#include "report/formats/members.h"
#include "report/formats/outcome_text.h"

/* Text is for a glance; JSON has everything. */
#define MOST_PROCESSES 8
#define MOST_THREADS 16
#define MOST_LAPS 8
#define THREAD_WIDTH 13
#define TIME_WIDTH 11

double tim_checkpoint_age_ns(const struct tim_process *process)
{
    double age = (double) tim_clock_ns(CLOCK_REALTIME) - (double) process->checkpoint_ns;
    return TIM_MAX(age, 0);
}

/* From the last event until `timemory run` saw the end. */
static double silence_ns(const struct tim_process *process)
{
    double lived = (double) process->ended_boottime_ns - (double) process->started_boottime_ns;
    return TIM_MAX(lived - (double) process->elapsed_ns, 0);
}

static void write_fate(const struct tim_terminal *terminal, const struct tim_process *process)
{
    char fate[TIM_OUTCOME_TEXT_SIZE + 128] = "it died";
    if (process->ended_by) {
        char ending[TIM_OUTCOME_TEXT_SIZE];
        tim_describe_ending(process->ended_by, ending);
        struct tim_readable silence = tim_readable_duration(silence_ns(process));
        if (process->outcome)
            snprintf(fate, sizeof fate, "%s", ending);
        else
            snprintf(fate, sizeof fate, "%s, %s %s after the last event seen", ending,
                     silence.number, silence.unit);
    } else if (process->fate == TIM_FATE_RUNNING) {
        snprintf(fate, sizeof fate, "it is still running");
    } else if (process->fate == TIM_FATE_UNKNOWN) {
        snprintf(fate, sizeof fate, "it died, or is still running on %.80s", process->host);
    }
    char rank[32] = "";
    if (process->rank >= 0)
        snprintf(rank, sizeof rank, " (rank %d)", process->rank);
    tim_terminal_paragraph(terminal, "! ", "Process %d%s did not finish: %s.", process->pid, rank,
                           fate);
    struct tim_readable age = tim_readable_duration(tim_checkpoint_age_ns(process));
    if (process->checkpoint_ns)
        tim_terminal_paragraph(terminal, "  ",
                               "This is a checkpoint from %s %s ago; later laps are missing.",
                               age.number, age.unit);
}

static void write_lap(const struct tim_terminal *terminal, const char *lead,
                      const struct tim_open_lap *lap, int depth)
{
    struct tim_readable time = tim_readable_duration(lap->ns);
    const char *mark = terminal->symbols->at_least;
    char text[128];
    int used = snprintf(text, sizeof text, "  %-*s%s%4.20s %-3s %*s", THREAD_WIDTH, lead, mark,
                        time.number, time.unit, 1 + depth * 2, "");
    tim_emit_text(terminal->out, text);
    tim_terminal_write(
        terminal, lap->label->text, lap->label->length,
        TIM_MAX(terminal->width - tim_terminal_measure(terminal, text, (size_t) used), 1));
    tim_emit_char(terminal->out, '\n');
}

static void write_thread(const struct tim_terminal *terminal, const struct tim_activity *activity,
                         const struct tim_thread_place *place)
{
    char name[32] = "other thread";
    if (place->thread < TIM_OTHER_THREADS)
        snprintf(name, sizeof name, "thread %u", place->thread);
    char lead[64];
    snprintf(lead, sizeof lead, "  %-*s", THREAD_WIDTH, name);
    if (place->lap_count == 0)
        tim_terminal_paragraph(terminal, lead, "in no region");
    size_t skipped = place->lap_count - TIM_MIN(place->lap_count, MOST_LAPS);
    if (skipped)
        tim_terminal_paragraph(terminal, lead, "(%s further out)",
                               tim_readable_count(skipped).number);
    int deepest = (terminal->width - THREAD_WIDTH - TIME_WIDTH) / 6;
    for (size_t i = skipped; i < place->lap_count; i++)
        write_lap(terminal, i ? "" : name, &activity->laps.items[place->first_lap + i],
                  TIM_MIN((int) (i - skipped), deepest));
}

int tim_unfinished_text(const struct tim_terminal *terminal, const struct tim_profile *profile)
{
    /* The one that died is what a user looks for among thousands that wait for it. */
    static const enum tim_fate order[] = { TIM_FATE_DIED, TIM_FATE_UNKNOWN, TIM_FATE_RUNNING };

    struct tim_activity activity = { 0 };
    size_t count = 0;
    int result = 0;
    for (size_t turn = 0; turn < TIM_COUNT_OF(order); turn++) {
        for (size_t i = 0; i < profile->processes.count && result == 0; i++) {
            const struct tim_process *process = &profile->processes.items[i];
            if (process->finished || process->fate != order[turn] || ++count > MOST_PROCESSES)
                continue;
            tim_emit_char(terminal->out, '\n');
            write_fate(terminal, process);
            result = tim_activity_read(&activity, process);
            size_t shown = TIM_MIN(activity.threads.count, MOST_THREADS);
            for (size_t thread = 0; thread < shown; thread++)
                write_thread(terminal, &activity, &activity.threads.items[thread]);
            if (shown < activity.threads.count)
                tim_terminal_paragraph(terminal, "  ", "and %s more; --format json has them all",
                                       tim_readable_count(activity.threads.count - shown).number);
        }
    }
    if (count > MOST_PROCESSES) {
        tim_emit_char(terminal->out, '\n');
        tim_terminal_paragraph(terminal, "! ",
                               "%s processes did not finish; --format json has them all.",
                               tim_readable_count(count).number);
    }
    tim_activity_free(&activity);
    return result;
}

static void write_threads_json(struct tim_emitter *out, const struct tim_activity *activity)
{
    tim_emit_text(out, ", \"threads\": [");
    for (size_t i = 0; i < activity->threads.count; i++) {
        const struct tim_thread_place *place = &activity->threads.items[i];
        tim_emit_text(out, i ? ",\n   {\"thread\": " : "\n   {\"thread\": ");
        tim_json_unsigned(out, TIM_MIN(place->thread, TIM_OTHER_THREADS));
        tim_emit_text(out, ", \"regions\": [");
        for (size_t depth = 0; depth < place->lap_count; depth++) {
            const struct tim_open_lap *lap = &activity->laps.items[place->first_lap + depth];
            tim_emit_text(out, depth ? ", {\"label\": " : "{\"label\": ");
            tim_json_string(out, lap->label->text);
            tim_member_real(out, "at_least", lap->ns / 1e9);
            tim_emit_char(out, '}');
        }
        tim_emit_text(out, "]}");
    }
    tim_emit_char(out, ']');
}

static void write_fate_json(struct tim_emitter *out, const struct tim_process *process)
{
    static const char *const states[] = {
        [TIM_FATE_UNKNOWN] = "unknown", [TIM_FATE_RUNNING] = "running", [TIM_FATE_DIED] = "died"
    };
    tim_emit_text(out, "\"pid\": ");
    tim_json_signed(out, process->pid);
    tim_member_text(out, "host", process->host);
    if (process->rank >= 0) {
        tim_emit_text(out, ", \"rank\": ");
        tim_json_signed(out, process->rank);
    }
    tim_member_text(out, "state", states[process->fate]);
    if (process->ended_by && !process->outcome)
        tim_member_real(out, "ended_after", silence_ns(process) / 1e9);
    if (process->checkpoint_ns)
        tim_member_real(out, "checkpoint_age", tim_checkpoint_age_ns(process) / 1e9);
}

int tim_unfinished_json(struct tim_emitter *out, const struct tim_profile *profile)
{
    struct tim_activity activity = { 0 };
    size_t count = 0;
    int result = 0;
    for (size_t i = 0; i < profile->processes.count && result == 0; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        if (process->finished)
            continue;
        tim_emit_text(out, count++ ? ",\n  {" : ",\n \"unfinished\": [\n  {");
        write_fate_json(out, process);
        result = tim_activity_read(&activity, process);
        write_threads_json(out, &activity);
        tim_emit_char(out, '}');
    }
    if (count > 0)
        tim_emit_char(out, ']');
    tim_activity_free(&activity);
    return result;
}
