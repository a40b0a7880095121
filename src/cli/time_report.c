/* timem's report and its JSON, both from one list of metrics. */
#include "cli/time.h"

#include <errno.h>
#include <unistd.h>

#include "base/json.h"
#include "base/number.h"
#include "cli/output.h"
#include "os/clock.h"
#include "settings/units.h"

#define INDENT 4
#define USUAL_WIDTH 16
#define MOST_PARTS 8

#define VALUE(kind, index)                                                \
    {                                                                     \
        .quantity = TIMEMORY_QUANTITY_##kind, .reading = TIM_TIME_##index \
    }
#define COUNT(index)                \
    {                               \
        .reading = TIM_TIME_##index \
    }
#define RATIO(kind, index)                                                 \
    {                                                                      \
        .quantity = TIMEMORY_QUANTITY_##kind, .rule = TIMEMORY_RULE_RATIO, \
        .reading = TIM_TIME_##index                                        \
    }
#define TRAFFIC(index)                        \
    {                                         \
        .reading = TIM_TIME_NETWORK + (index) \
    }
#define TRAFFIC_BYTES(index)                                                   \
    {                                                                          \
        .unit = "KB", .unit_size = 1000, .reading = TIM_TIME_NETWORK + (index) \
    }

/* In the order of the report. Rows that follow one with a name are further parts of its object. */
static const struct metric {
    const char *name;            /* in the JSON */
    const char *label;           /* in the report; NULL for none */
    struct timemory_value value; /* a ratio is to the elapsed time */
    bool is_pair;                /* its parts are "first" and "second", not "value0" and so on */
} metrics[] = {
    { "wall_clock", "wall", .value = VALUE(TIME, WALL) },
    { "user_clock", "user", .value = VALUE(TIME, USER) },
    { "system_clock", "sys", .value = VALUE(TIME, SYSTEM) },
    { "cpu_clock", "cpu", .value = VALUE(TIME, CPU) },
    { "cpu_util", "cpu_util", .value = RATIO(FRACTION, CPU) },
    { "peak_rss", "peak_rss", .value = VALUE(MEMORY, PEAK_RSS) },
    { "page_rss", "page_rss", .value = VALUE(MEMORY, PAGE_RSS) },
    { "virtual_memory", "virtual_memory", .value = VALUE(MEMORY, VIRTUAL_MEMORY) },
    { "num_major_page_faults", "major_page_flts", .value = COUNT(MAJOR_FAULTS) },
    { "num_minor_page_faults", "minor_page_flts", .value = COUNT(MINOR_FAULTS) },
    { "priority_context_switch", "prio_cxt_swch", .value = COUNT(PRIORITY_SWITCHES) },
    { "voluntary_context_switch", "vol_cxt_swch", .value = COUNT(VOLUNTARY_SWITCHES) },
    { "read_char", "char_read", VALUE(MEMORY, READ_CHAR), .is_pair = true },
    { .value = RATIO(MEMORY_RATE, READ_CHAR) },
    { "read_bytes", "bytes_read", VALUE(MEMORY, READ_BYTES), .is_pair = true },
    { .value = RATIO(MEMORY_RATE, READ_BYTES) },
    { "written_char", "char_written", .value = VALUE(MEMORY, WRITTEN_CHAR) },
    { .value = RATIO(MEMORY_RATE, WRITTEN_CHAR) },
    { "written_bytes", "bytes_written", .value = VALUE(MEMORY, WRITTEN_BYTES) },
    { .value = RATIO(MEMORY_RATE, WRITTEN_BYTES) },
    { "network_stats", "network_receive_bytes", .value = TRAFFIC_BYTES(0) },
    { NULL, "network_receive_packets", .value = TRAFFIC(1) },
    { NULL, "network_receive_errors", .value = TRAFFIC(2) },
    { NULL, "network_receive_dropped", .value = TRAFFIC(3) },
    { NULL, "network_transmit_bytes", .value = TRAFFIC_BYTES(4) },
    { NULL, "network_transmit_packets", .value = TRAFFIC(5) },
    { NULL, "network_transmit_errors", .value = TRAFFIC(6) },
    { NULL, "network_transmit_dropped", .value = TRAFFIC(7) },
    { "tree_peak_rss", "tree_peak_rss", .value = VALUE(MEMORY, TREE_PEAK_RSS) },
    { "tree_rss", .value = VALUE(MEMORY, TREE_RSS) },
    { "tree_cpu_clock", .value = VALUE(TIME, TREE_CPU) },
};

#define METRICS_END (metrics + TIM_COUNT_OF(metrics))

struct shown {
    struct tim_display display;
    double number;
    bool is_count;
    bool is_percentage;
};

static struct shown shown_of(const struct metric *metric, const struct tim_time_sample *sample)
{
    const struct timemory_value *value = &metric->value;
    struct shown shown = { .number = (double) sample->of[value->reading] };
    tim_display_of(value, &shown.display);
    if (value->rule == TIMEMORY_RULE_RATIO)
        shown.number /= (double) TIM_MAX(sample->of[TIM_TIME_WALL], 1);
    shown.number /= shown.display.unit_size;
    shown.is_count = !shown.display.unit[0];
    shown.is_percentage = value->quantity == TIMEMORY_QUANTITY_FRACTION;
    return shown;
}

static bool is_known(const struct metric *metric, const struct tim_time_sample *sample)
{
    return sample->of[metric->value.reading] >= 0;
}

static void print_line(struct tim_emitter *out, const char *label, const struct shown *shown)
{
    const struct tim_display *display = &shown->display;
    char text[TIM_NUMBER_SIZE];
    char *end = shown->is_count ? tim_format_signed(text, (int64_t) shown->number)
                : display->scientific
                    ? tim_format_scientific(text, shown->number, display->decimals)
                    : tim_format_fixed(text, shown->number, display->decimals);
    int width = display->width ? display->width : USUAL_WIDTH;
    tim_emit_repeat(out, ' ', (size_t) (INDENT + TIM_MAX(width - (end - text), 0)));
    tim_emit_bytes(out, text, (size_t) (end - text));
    tim_emit_text(out, shown->is_count ? "" : " ");
    tim_emit_text(out, display->unit);
    tim_emit_char(out, ' ');
    tim_emit_text(out, label);
    tim_emit_char(out, '\n');
}

static struct shown shown_of_event(const struct tim_event_total *event)
{
    struct metric metric = { .value.quantity = event->is_time ? TIMEMORY_QUANTITY_TIME
                                                              : TIMEMORY_QUANTITY_PLAIN };
    return shown_of(&metric, &(struct tim_time_sample){ .of = { event->amount } });
}

static void print_events(struct tim_emitter *out, const struct tim_time_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct tim_event_total *event = &events->items[i];
        char label[sizeof event->name + 48];
        int length = snprintf(label, sizeof label, "%s", event->name);
        if (event->multiplexed > 0)
            snprintf(label + length, sizeof label - (size_t) length,
                     " (estimated: %.0f %% multiplexed)", 100 * event->multiplexed);
        struct shown shown = shown_of_event(event);
        print_line(out, label, &shown);
    }
}

void tim_time_print(const char *title, const char *remark, const struct tim_time_result *result)
{
    const struct tim_time_sample *totals = &result->totals;
    struct tim_emitter out;
    if (tim_emit_to_descriptor(&out, STDERR_FILENO) != 0)
        return;
    tim_emit_text(&out, "\n[");
    for (const char *at = title; *at; at++)
        tim_emit_char(&out, (unsigned char) *at < ' ' || *at == '\x7f' ? '?' : *at);
    tim_emit_text(&out, "]> Measurement totals");
    tim_emit_text(&out, remark);
    tim_emit_text(&out, ":\n");
    for (const struct metric *metric = metrics; metric < METRICS_END; metric++) {
        struct shown shown = shown_of(metric, totals);
        if (metric->label && is_known(metric, totals))
            print_line(&out, metric->label, &shown);
    }
    print_events(&out, &result->events);
    tim_emit_char(&out, '\n');
    tim_emit_close(&out);
}

static void write_number(struct tim_emitter *out, const struct shown *shown)
{
    if (shown->is_count)
        tim_json_signed(out, (int64_t) shown->number);
    else
        tim_json_real(out, shown->number);
}

static void write_unit_size(struct tim_emitter *out, const struct shown *shown)
{
    double size = shown->is_percentage ? 1 : shown->display.unit_size;
    if (size == (double) (int64_t) size)
        tim_json_signed(out, (int64_t) size);
    else
        tim_json_real(out, size);
}

static void write_unit(struct tim_emitter *out, const struct shown *shown)
{
    tim_json_string(out, shown->display.unit);
}

struct object {
    const struct metric *metric;
    struct shown parts[MOST_PARTS];
    int count;
};

static void write_field(struct tim_emitter *out, const char *start, const struct object *object,
                        void (*write)(struct tim_emitter *, const struct shown *))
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
    for (const struct metric *metric = metrics; metric < METRICS_END;) {
        struct object object = { .metric = metric };
        do
            object.parts[object.count++] = shown_of(metric++, sample);
        while (metric < METRICS_END && !metric->name);
        if (!is_known(object.metric, sample))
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
        write_fields(out, &(struct object){ metrics, { shown_of_event(&events->items[i]) }, 1 });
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
