/* The events of a traced run, for Perfetto and in Chrome's trace event format. */
#include <errno.h>

#include "base/json.h"
#include "base/log.h"
#include "build_options.h"
#include "profile/trace.h"
#include "report/formats/format.h"
#include "report/formats/readable.h"
#include "report/perfetto.h"
#include "settings/units.h"

static bool has_events(const struct tim_profile *profile)
{
    struct tim_trace_totals totals = tim_trace_totals(profile);
    if (!totals.is_traced)
        tim_inform("this profile has no timeline; that needs 'timemory run --trace' or "
                   "TIMEMORY_TRACE=on, and regions to record");
    else if (totals.dropped)
        tim_inform("%s events were dropped from the timeline; TIMEMORY_TRACE_BUFFER_KB keeps more",
                   tim_readable_count(totals.dropped).number);
    return totals.is_traced;
}

static int write_perfetto(const struct tim_report *report, struct tim_emitter *out)
{
    if (!TIM_USE_PERFETTO) {
        tim_inform("cannot write this format: " TIM_USE_PERFETTO_REASON);
        return -ECANCELED;
    }
    if (!has_events(report->profile))
        return -ECANCELED;
    tim_write_perfetto(report->profile, out);
    return 0;
}

struct writer {
    struct tim_emitter *out;
    const char *separator;
    struct tim_display display; /* of the latest counter */
};

static void open_event(struct writer *writer, const struct tim_track *track, const char *phase)
{
    struct tim_emitter *out = writer->out;
    tim_emit_text(out, writer->separator);
    writer->separator = ",\n";
    tim_emit_text(out, "{\"ph\":\"");
    tim_emit_text(out, phase);
    tim_emit_text(out, "\",\"pid\":");
    tim_json_signed(out, track->pid);
    tim_emit_text(out, ",\"tid\":");
    tim_json_signed(out, track->tid ? track->tid : track->pid);
}

static void write_time_and_name(struct tim_emitter *out, int64_t ns, const char *name)
{
    tim_emit_text(out, ",\"ts\":");
    tim_json_signed(out, ns / 1000);
    tim_emit_bytes(out, (char[]){ '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10, '0' + ns % 10 }, 4);
    if (name) {
        tim_emit_text(out, ",\"name\":");
        tim_json_string(out, name);
    }
}

static void write_track(void *context, const struct tim_track *track)
{
    struct writer *writer = context;
    if (track->counter) {
        tim_default_display_of(track->counter, &writer->display);
        return;
    }
    open_event(writer, track, "M");
    write_time_and_name(writer->out, 0, track->tid ? "thread_name" : "process_name");
    tim_emit_text(writer->out, ",\"args\":{\"name\":");
    tim_json_string(writer->out, track->name);
    tim_emit_text(writer->out, "}}");
}

static void write_lap(void *context, const struct tim_track *track, int64_t ns,
                      const struct tim_label *label)
{
    struct writer *writer = context;
    open_event(writer, track, label ? "B" : "E");
    write_time_and_name(writer->out, ns, label ? label->text : NULL);
    tim_emit_char(writer->out, '}');
}

static void write_level(void *context, const struct tim_track *track, int64_t ns, double raw)
{
    struct writer *writer = context;
    open_event(writer, track, "C");
    write_time_and_name(writer->out, ns, track->name);
    tim_emit_text(writer->out, ",\"args\":{");
    tim_json_string(writer->out, *writer->display.unit ? writer->display.unit : "value");
    tim_emit_char(writer->out, ':');
    tim_json_real(writer->out, raw / writer->display.unit_size);
    tim_emit_text(writer->out, "}}");
}

static int write_chrome(const struct tim_report *report, struct tim_emitter *out)
{
    if (!has_events(report->profile))
        return -ECANCELED;
    struct writer writer = { .out = out, .separator = "\n" };
    tim_emit_text(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_events\":");
    tim_json_unsigned(out, tim_trace_totals(report->profile).dropped);
    tim_emit_text(out, "},\"traceEvents\":[");
    int result =
        tim_trace_visit(report->profile, &(struct tim_trace_visitor){ &writer, write_track,
                                                                      write_lap, write_level });
    tim_emit_text(out, "]}\n");
    return result;
}

const struct tim_format tim_format_perfetto = {
    .name = "perfetto",
    .summary = "The timeline of a run with --trace, for Perfetto",
    .is_binary = true,
    .write = write_perfetto,
};

const struct tim_format tim_format_chrome = {
    .name = "chrome",
    .summary = "The same as Chrome's JSON trace events",
    .write = write_chrome,
};
