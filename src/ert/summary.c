/* The peaks as a table. */
#include <stdio.h>

#include "ert/ert.h"

static bool has_column(const struct tim_ert_peaks *peaks, int pattern)
{
    bool has = false;
    for (int level = 0; level < TIM_ERT_LEVELS; level++)
        has |= peaks->bandwidth[level].by_pattern[pattern] > 0;
    return has;
}

/* A level lacks only the last of the columns. */
static void write_level(struct tim_emitter *out, const char *name,
                        const struct tim_ert_bandwidth *level)
{
    bool is_large = level->working_set >= 10 << 20;
    tim_emit_format(out, "  %-7s%8.1f GB/s  %7.0f %s", name, level->bytes_per_second / 1e9,
                    (double) level->working_set / (is_large ? 1 << 20 : 1 << 10),
                    is_large ? "MiB" : "KiB");
    for (int i = 0; i < TIM_ERT_PATTERNS; i++) {
        if (level->by_pattern[i] > 0)
            tim_emit_format(out, " %*.1f", i == TIM_ERT_STREAMING_TRIAD ? 8 : 7,
                            level->by_pattern[i] / 1e9);
    }
    tim_emit_char(out, '\n');
}

void tim_ert_write_summary(struct tim_emitter *out, const struct tim_ert_peaks *peaks)
{
    static const char *const level_names[] = { "L1", "L2", "L3", "memory" };
    static const enum tim_ert_type by_size[] = { TIM_ERT_FP16, TIM_ERT_FP32, TIM_ERT_FP64 };

    if (peaks->is_gpu)
        tim_emit_format(out, "%s, GPU %u, %s\n", peaks->name, peaks->index, peaks->kernel);
    else
        tim_emit_format(out, "%s, %u thread%s, %s\n", peaks->name, peaks->threads,
                        peaks->threads == 1 ? "" : "s", peaks->kernel);
    for (size_t i = 0; i < TIM_COUNT_OF(by_size); i++) {
        if (peaks->flops[by_size[i]] > 0)
            tim_emit_format(out, "  %-7s%8.1f GFLOP/s\n", tim_ert_type_names[by_size[i]],
                            peaks->flops[by_size[i]] / 1e9);
    }
    bool has_heading = false;
    for (int level = 0; level < TIM_ERT_LEVELS; level++) {
        if (peaks->bandwidth[level].bytes_per_second <= 0)
            continue;
        if (!has_heading) {
            tim_emit_format(out, "%35s", "working set");
            for (int i = 0; i < TIM_ERT_PATTERNS; i++) {
                if (has_column(peaks, i))
                    tim_emit_format(out, " %7s", tim_ert_pattern_names[i]);
            }
            tim_emit_char(out, '\n');
        }
        has_heading = true;
        write_level(out, level_names[level], &peaks->bandwidth[level]);
    }
    const struct tim_ert_bandwidth *memory = &peaks->bandwidth[TIM_ERT_DRAM];
    if (TIM_MAX(memory->by_pattern[TIM_ERT_UPDATE], memory->by_pattern[TIM_ERT_AXPY]) >
        memory->bytes_per_second)
        tim_emit_text(out,
                      "  The roof of memory leaves out update and axpy, which store in place.\n");
}
