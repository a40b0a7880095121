/* timem's JSON file. */
#include "cli/time.h"

#include <errno.h>

#include "base/json.h"
#include "cli/output.h"
#include "cli/time_metrics.h"
#include "os/clock.h"

#define MOST_PARTS 8

static void write_number(struct tim_emitter *out, const struct tim_time_shown *shown)
{
    if (shown->is_count)
        tim_json_signed(out, (int64_t) shown->number);
    else
        tim_json_real(out, shown->number);
}

static void write_unit_size(struct tim_emitter *out, const struct tim_time_shown *shown)
{
    double size = shown->is_percentage ? 1 : shown->display.unit_size;
    if (size == (double) (int64_t) size)
        tim_json_signed(out, (int64_t) size);
    else
        tim_json_real(out, size);
}

static void write_unit(struct tim_emitter *out, const struct tim_time_shown *shown)
{
    tim_json_string(out, shown->display.unit);
}

struct object {
    const struct tim_time_metric *metric;
    struct tim_time_shown parts[MOST_PARTS];
    int count;
};

static void write_field(struct tim_emitter *out, const char *start, const struct object *object,
                        void (*write)(struct tim_emitter *, const struct tim_time_shown *))
{
    tim_emit_text(out, start);
    for (int i = 0; i < object->count; i++) {
        char numbered[24];
        snprintf(numbered, sizeof numbered, "value%d", i);
        if (object->count > 1) {
            tim_emit_char(out, i ? ',' : '{');
            tim_json_string(out, !object->metric->is_pair ? numbered : i ? "second" : "first");
            tim_emit_char(out, ':');
        }
        write(out, &object->parts[i]);
    }
    tim_emit_text(out, object->count > 1 ? "}" : "");
}

static void write_fields(struct tim_emitter *out, const struct object *object)
{
    write_field(out, ":{\"value\":", object, write_number);
    write_field(out, ",\"repr\":", object, write_number);
    write_field(out, ",\"laps\":1,\"unit_value\":", object, write_unit_size);
    write_field(out, ",\"unit_repr\":", object, write_unit);
}

/* Each is followed by a comma. */
static void write_metrics(struct tim_emitter *out, const struct tim_time_sample *sample)
{
    for (const struct tim_time_metric *metric = tim_time_metrics; metric < tim_time_metrics_end;) {
        struct object object = { .metric = metric };
        do
            object.parts[object.count++] = tim_time_shown_of(metric++, sample);
        while (metric < tim_time_metrics_end && !metric->name);
        if (!tim_time_is_known(object.metric, sample))
            continue;
        tim_json_string(out, object.metric->name);
        write_fields(out, &object);
        tim_emit_text(out, "},");
    }
}

static void write_events(struct tim_emitter *out, const struct tim_time_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        tim_emit_text(out, i ? "," : "\n\"events\":{");
        tim_json_string(out, events->items[i].name);
        write_fields(out, &(struct object){ tim_time_metrics,
                                            { tim_time_shown_of_event(&events->items[i]) },
                                            1 });
        tim_emit_text(out, ",\"multiplexed_percent\":");
        tim_json_real(out, 100 * events->items[i].multiplexed);
        tim_emit_text(out, i + 1 < events->count ? "}" : "}},");
    }
}

static void write_timestamp(struct tim_emitter *out, int64_t epoch_ns)
{
    struct tm local;
    char text[64] = "";
    tim_clock_local(epoch_ns, &local);
    strftime(text, sizeof text, "%FT%T%z", &local);
    tim_emit_text(out, "\"sample_timestamp\":{\"localtime\":");
    tim_json_string(out, text);
    tim_emit_text(out, ",\"time_since_epoch\":");
    tim_json_signed(out, epoch_ns);
    tim_emit_char(out, '}');
}

static void write_rank(struct tim_emitter *out, struct tim_time_result *rank)
{
    tim_emit_char(out, '{');
    write_metrics(out, &rank->totals);
    write_events(out, &rank->events);
    tim_emit_text(out, "\n\"history\":[");
    struct tim_time_sample sample;
    for (size_t cursor = 0; tim_time_history_next(&rank->history, &cursor, &sample);) {
        tim_emit_text(out, cursor > 1 ? ",\n{" : "\n{");
        write_metrics(out, &sample);
        write_timestamp(out, sample.epoch_ns);
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, "]}");
}

static void write_config(struct tim_emitter *out, const struct tim_time_options *options)
{
    tim_emit_text(out, "{\"use_shell\":");
    tim_json_bool(out, options->use_shell);
    tim_emit_text(out, ",\"use_mpi\":false,\"use_papi\":");
    tim_json_bool(out, options->use_papi);
    tim_emit_text(out, ",\"use_sample\":");
    tim_json_bool(out, options->use_sample);
    tim_emit_text(out, ",\"debug\":");
    tim_json_bool(out, options->debug);
    tim_emit_text(out, ",\"verbose\":");
    tim_json_signed(out, options->verbose);
    tim_emit_text(out, ",\"shell\":");
    tim_json_string(out, options->use_shell ? options->shell : "");
    tim_emit_text(out, ",\"shell_flags\":");
    tim_json_string(out, options->shell_flags);
    tim_emit_text(out, ",\"sample_freq\":");
    tim_json_real(out, options->sample_freq);
    tim_emit_text(out, ",\"sample_delay\":");
    tim_json_real(out, options->sample_delay);
    tim_emit_text(out, ",\"buffer_size\":");
    tim_json_signed(out, options->buffer_size);
    tim_emit_char(out, '}');
}

bool tim_time_write_json(const char *path, const struct tim_time_options *options,
                         struct tim_time_result *ranks, size_t rank_count)
{
    struct tim_output output;
    if (!tim_output_open(&output, path))
        return false;
    struct tim_emitter *out = &output.emitter;
    tim_emit_text(out, "{\"timemory\":{\"command_line\":[");
    tim_json_string(out, program_invocation_name);
    for (char **word = options->command; *word; word++) {
        tim_emit_char(out, ',');
        tim_json_string(out, *word);
    }
    tim_emit_text(out, "],\n\"config\":");
    write_config(out, options);
    tim_emit_text(out, ",\n\"timem\":[");
    for (size_t i = 0; i < rank_count; i++) {
        tim_emit_text(out, i ? ",\n" : "");
        write_rank(out, &ranks[i]);
    }
    tim_emit_text(out, "]}}\n");
    return tim_output_close(&output, 0);
}
