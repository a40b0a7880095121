/* ert_results.json: the items of 3.3, and the peaks. */
#include "base/json.h"

#include "ert/ert.h"

static void put_count(struct tim_emitter *out, const char *before, uint64_t count)
{
    tim_emit_text(out, before);
    tim_json_unsigned(out, count);
}

static void put_text(struct tim_emitter *out, const char *before, const char *text)
{
    tim_emit_text(out, before);
    tim_json_string(out, text);
}

/* An object without the rates that were not measured. */
static void put_rates(struct tim_emitter *out, const char *before, const char *const *names,
                      const double *rates, size_t count)
{
    const char *separator = "";
    tim_emit_text(out, before);
    tim_emit_char(out, '{');
    for (size_t i = 0; i < count; i++) {
        if (rates[i] <= 0)
            continue;
        put_text(out, separator, names[i]);
        tim_emit_text(out, ": ");
        tim_json_real(out, rates[i]);
        separator = ", ";
    }
    tim_emit_char(out, '}');
}

static void write_peaks(struct tim_emitter *out, const struct tim_ert_peaks *peaks)
{
    put_text(out, "\n    {\"device\": ", peaks->device);
    if (peaks->is_gpu)
        put_count(out, ", \"index\": ", peaks->index);
    put_text(out, ", \"name\": ", peaks->name);
    put_count(out, ", \"threads\": ", peaks->threads);
    put_text(out, ", \"kernel\": ", peaks->kernel);
    tim_emit_text(out, ", \"disturbed\": ");
    tim_json_bool(out, tim_ert_was_disturbed(peaks));
    put_rates(out, ",\n     \"flops\": ", tim_ert_type_names, peaks->flops, TIM_ERT_TYPES);
    tim_emit_text(out, ",\n     \"bandwidth\": [");
    const char *separator = "";
    for (int i = 0; i < TIM_ERT_LEVELS; i++) {
        const struct tim_ert_bandwidth *level = &peaks->bandwidth[i];
        if (level->bytes_per_second <= 0)
            continue;
        tim_emit_text(out, separator);
        put_text(out, "\n      {\"level\": ", tim_ert_level_names[i]);
        tim_emit_text(out, ", \"bytes_per_second\": ");
        tim_json_real(out, level->bytes_per_second);
        put_count(out, ", \"working_set\": ", level->working_set);
        put_text(out, ", \"pattern\": ", tim_ert_pattern_names[level->pattern]);
        put_rates(out, ",\n       \"patterns\": ", tim_ert_pattern_names, level->by_pattern,
                  TIM_ERT_PATTERNS);
        tim_emit_char(out, '}');
        separator = ",";
    }
    tim_emit_text(out, "]}");
}

static void write_sample(struct tim_emitter *out, const struct tim_ert_result *result,
                         const struct tim_ert_sample *sample)
{
    static const char *const c_types[TIM_ERT_TYPES] = { "float", "double", "half" };

    put_text(out, "\n    {\"label\": ", sample->ops == 1 ? "scalar_add" : "vector_fma");
    put_count(out, ", \"working-set\": ", sample->working_set);
    put_count(out, ", \"trials\": ", sample->passes);
    put_count(out, ", \"total-bytes\": ", sample->total_bytes);
    put_count(out, ", \"total-ops\": ", sample->total_ops);
    put_count(out, ", \"ops-per-set\": ", sample->ops);
    put_count(out, ", \"counter\": {\"laps\": 1, \"value\": ", sample->ns);
    put_count(out, ", \"accum\": ", sample->ns);
    put_text(out, "}, \"device\": ", result->peaks.device);
    put_text(out, ", \"dtype\": ", c_types[sample->type]);
    put_count(out, ", \"exec-params\": {\"nthreads\": ", result->peaks.threads);
    put_count(out, ", \"alignment\": ", result->alignment);
    if (result->peaks.is_gpu) {
        put_count(out, ", \"index\": ", result->peaks.index);
        put_count(out, ", \"nstreams\": ", sample->shape.streams);
        put_count(out, ", \"grid_size\": ", sample->shape.grid_size);
        put_count(out, ", \"block_size\": ", sample->shape.block_size);
    }
    tim_emit_text(out, "}}");
}

void tim_ert_write_json(struct tim_emitter *out, const struct tim_ert_result *results, size_t count)
{
    tim_emit_text(out, "{\"timemory\": {\"ranks\": [{\"rank\": 0, \"roofline\": {\n  \"peaks\": [");
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? "," : "");
        write_peaks(out, &results[i].peaks);
    }
    tim_emit_text(out, "],\n  \"ert\": [");
    const char *separator = "";
    for (const struct tim_ert_result *result = results; result < results + count; result++) {
        for (size_t i = 0; i < result->sample_count; i++) {
            tim_emit_text(out, separator);
            write_sample(out, result, &result->samples[i]);
            separator = ",";
        }
    }
    tim_emit_text(out, "]}}]}}\n");
}
