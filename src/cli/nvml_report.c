/* The lines and the JSON of `timemory nvml`, from one list of readings. */
#include "cli/nvml.h"

#include <stdio.h>

#include "base/json.h"
#include "base/log.h"
#include "cli/output.h"
#include "os/clock.h"
#include "report/metadata.h"

#define LINE_SIZE 512
#define MILLI 1000.0

static const struct reading {
    const char *key;
    const char *label; /* in lines, like the next two; NULL for none */
    const char *unit;
    double unit_size;
    bool is_in_thousandths; /* of the unit of its key */
} readings[TIM_NVML_READINGS] = {
    [TIM_NVML_GPU_BUSY] = { "gpu_utilization_percent", "busy", "%", 1, false },
    [TIM_NVML_MEMORY_BUSY] = { "memory_utilization_percent", "memory busy", "%", 1, false },
    [TIM_NVML_MEMORY_USED] = { "memory_used_bytes", "memory used", "MB", 1e6, false },
    [TIM_NVML_MEMORY_FREE] = { .key = "memory_free_bytes" },
    [TIM_NVML_MEMORY_TOTAL] = { .key = "memory_total_bytes" },
    [TIM_NVML_TEMPERATURE] = { "temperature_celsius", "temperature", "C", 1, false },
    [TIM_NVML_POWER] = { "power_watts", "power", "W", MILLI, true },
    [TIM_NVML_ENERGY] = { "energy_joules", "energy", "J", MILLI, true },
};

static double seconds_of(int64_t ns)
{
    return (double) ns / TIM_NS_PER_SECOND;
}

static double mean_of(const struct tim_nvml_total *total)
{
    return total->sum / (double) total->count;
}

void tim_nvml_print_devices(const struct tim_nvml_watch *watch)
{
    for (size_t i = 0; i < watch->devices.count; i++) {
        const struct tim_nvml_device *device = &watch->devices.items[i];
        tim_inform("GPU %u: %s %s", device->index, device->name, device->uuid);
    }
}

void tim_nvml_print_sample(const struct tim_nvml_device *device,
                           const struct tim_nvml_sample *sample)
{
    char line[LINE_SIZE];
    int length = snprintf(line, sizeof line, "GPU %u after %.3f s", device->index,
                          seconds_of(sample->elapsed_ns));
    for (int i = 0; i < TIM_NVML_READINGS; i++)
        if (readings[i].label && sample->of[i] >= 0)
            length += snprintf(line + length, sizeof line - (size_t) length, ", %s %.0f %s",
                               readings[i].label, (double) sample->of[i] / readings[i].unit_size,
                               readings[i].unit);
    tim_inform("%s", line);
}

static void print_totals(const struct tim_nvml_device *device)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "GPU %u", device->index);
    tim_print_line("%-14s%10s%10s", line, "mean", "max");
    for (int i = 0; i < TIM_NVML_ENERGY; i++) {
        const struct reading *reading = &readings[i];
        const struct tim_nvml_total *total = &device->totals[i];
        if (!reading->label || !total->count)
            continue;
        snprintf(line, sizeof line, "%10.1f%10.1f", mean_of(total) / reading->unit_size,
                 (double) total->highest / reading->unit_size);
        tim_print_line("  %-12s%s %s", reading->label, line, reading->unit);
    }
    snprintf(line, sizeof line, "%10.1f", (double) device->energy / MILLI);
    if (device->energy >= 0)
        tim_print_line("  %-12s%s J in all", readings[TIM_NVML_ENERGY].label, line);
}

void tim_nvml_print_summary(const struct tim_nvml_watch *watch)
{
    char span[32];
    snprintf(span, sizeof span, "%.1f", seconds_of(watch->elapsed_ns));
    tim_inform("%llu poll%s in %s s", (unsigned long long) watch->polls,
               watch->polls == 1 ? "" : "s", span);
    for (size_t i = 0; i < watch->devices.count; i++)
        print_totals(&watch->devices.items[i]);
}

static void write_text(struct tim_emitter *out, const char *key, const char *text)
{
    if (!*text)
        return;
    tim_emit_format(out, ",\"%s\":", key);
    tim_json_string(out, text);
}

static void write_whole(struct tim_emitter *out, const char *key, int64_t number)
{
    tim_emit_format(out, ",\"%s\":%lld", key, (long long) number);
}

static void write_real(struct tim_emitter *out, const char *key, double number)
{
    tim_emit_format(out, ",\"%s\":", key);
    tim_json_real(out, number);
}

static void write_reading(struct tim_emitter *out, const char *key, const struct reading *reading,
                          int64_t amount)
{
    if (reading->is_in_thousandths)
        write_real(out, key, (double) amount / MILLI);
    else
        write_whole(out, key, amount);
}

static void write_sample(struct tim_emitter *out, const struct tim_nvml_sample *sample,
                         const char *time_format)
{
    struct tm local;
    char label[LINE_SIZE];
    tim_clock_local(sample->epoch_ns, &local);
    label[strftime(label, sizeof label, time_format, &local)] = '\0';
    tim_emit_text(out, "{\"label\":");
    tim_json_string(out, label);
    write_whole(out, "time_since_epoch_ns", sample->epoch_ns);
    write_real(out, "elapsed_seconds", seconds_of(sample->elapsed_ns));
    for (int i = 0; i < TIM_NVML_READINGS; i++)
        if (sample->of[i] >= 0)
            write_reading(out, readings[i].key, &readings[i], sample->of[i]);
    tim_emit_text(out, sample->process_count >= 0 ? ",\"processes\":[" : "");
    for (int i = 0; i < sample->process_count; i++) {
        tim_emit_format(out, "%s{\"pid\":%u", i ? "," : "", sample->processes[i].pid);
        if (sample->processes[i].memory >= 0)
            write_whole(out, readings[TIM_NVML_MEMORY_USED].key, sample->processes[i].memory);
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, sample->process_count >= 0 ? "]}" : "}");
}

static void write_summary(struct tim_emitter *out, const struct tim_nvml_watch *watch,
                          const struct tim_nvml_device *device)
{
    tim_emit_format(out, ",\n\"summary\":{\"polls\":%llu", (unsigned long long) watch->polls);
    write_real(out, "elapsed_seconds", seconds_of(watch->elapsed_ns));
    for (int i = 0; i < TIM_NVML_ENERGY; i++) {
        const struct reading *reading = &readings[i];
        const struct tim_nvml_total *total = &device->totals[i];
        if (!total->count)
            continue;
        tim_emit_format(out, ",\"%s\":{\"mean\":", reading->key);
        tim_json_real(out, mean_of(total) / (reading->is_in_thousandths ? MILLI : 1));
        write_reading(out, "max", reading, total->highest);
        tim_emit_char(out, '}');
    }
    if (device->energy >= 0)
        write_real(out, readings[TIM_NVML_ENERGY].key, (double) device->energy / MILLI);
    tim_emit_char(out, '}');
}

static void write_device(struct tim_emitter *out, const struct tim_nvml_watch *watch,
                         const struct tim_nvml_device *device)
{
    tim_emit_format(out, "{\"index\":%u", device->index);
    write_text(out, "name", device->name);
    write_text(out, "uuid", device->uuid);
    write_text(out, "driver", watch->driver);
    write_summary(out, watch, device);
    write_whole(out, "dropped_samples", (int64_t) (device->kept - device->ring.count));
    tim_emit_text(out, ",\"samples\":[");
    for (size_t i = 0; i < device->ring.count; i++) {
        tim_emit_text(out, i ? ",\n" : "\n");
        write_sample(out, tim_nvml_sample_at(device, i), watch->options.time_format);
    }
    tim_emit_text(out, "]}");
}

static void write_config(struct tim_emitter *out, const struct tim_nvml_options *options)
{
    tim_emit_text(out, "{\"command\":[");
    for (char **word = options->command; *word; word++) {
        tim_emit_text(out, word == options->command ? "" : ",");
        tim_json_string(out, *word);
    }
    tim_emit_char(out, ']');
    write_real(out, "sample_interval", options->sample_interval);
    write_whole(out, "buffer_count", (int64_t) options->buffer_count);
    write_whole(out, "dump_interval", (int64_t) options->dump_interval);
    write_whole(out, "max_samples", (int64_t) options->max_samples);
    write_text(out, "output", options->output);
    write_text(out, "time_format", options->time_format);
    write_whole(out, "verbose", options->verbose);
    tim_emit_text(out, ",\"debug\":");
    tim_json_bool(out, options->debug);
    tim_emit_char(out, '}');
}

bool tim_nvml_write_json(const char *path, const struct tim_nvml_watch *watch, bool is_complete)
{
    struct tim_metadata metadata = { .files = NULL };
    struct tim_output output;
    tim_metadata_gather(&metadata);
    if (!tim_output_open(&output, path))
        return false;
    struct tim_emitter *out = &output.emitter;
    tim_emit_text(out, "{\"timemory\":{\"complete\":");
    tim_json_bool(out, is_complete);
    tim_emit_text(out, ",\n\"config\":");
    write_config(out, &watch->options);
    tim_emit_text(out, ",\n\"nvml\":[");
    for (size_t i = 0; i < watch->devices.count; i++) {
        tim_emit_text(out, i ? ",\n" : "");
        write_device(out, watch, &watch->devices.items[i]);
    }
    tim_emit_text(out, "],\n");
    tim_write_metadata_member(&metadata, out);
    tim_emit_text(out, "}}\n");
    return tim_output_close(&output, 0);
}
