/* Finds the peaks. Whatever else runs on the machine can only slow a trial, so each figure is the
 * best of many short ones. The probes take turns, which spreads each over the whole time. */
#include <stdio.h>

#include "ert/device.h"
#include "os/clock.h"

#define TRIAL_NS 500000
#define BATCH_NS 50000
#define COMPUTE_TRIALS 8
#define CACHE_TRIALS 4
#define MEMORY_TRIALS 3
/* From this size on, a worker takes so long over a pass that a turn has only one. */
#define HUGE_BYTES (512u << 20)
#define MOST_PROBES          \
    (TIM_ERT_MOST_VARIANTS * \
     (TIM_ERT_TYPES + TIM_ERT_LEVELS * TIM_ERT_SIZES_PER_LEVEL * TIM_ERT_PATTERNS))

struct probe {
    struct tim_ert_job job; /* without passes until its first turn */
    int64_t spent_ns;
};

static bool is_huge(const struct tim_ert_device *device, uint64_t bytes)
{
    return bytes >= HUGE_BYTES && !device->has_shapes;
}

static int64_t trial_ns(const struct tim_ert_device *device)
{
    return device->batch_ns ? 0 : TRIAL_NS;
}

static struct tim_ert_job bandwidth_job(const struct tim_ert_device *device,
                                        enum tim_ert_level level, enum tim_ert_pattern pattern,
                                        uint64_t bytes)
{
    struct tim_ert_job job = { .pattern = pattern, .level = level, .bytes = bytes };
    if (level == TIM_ERT_DRAM) {
        /* A worker that ran on while others were held up would have the caches to itself. */
        job.passes = 1;
        job.trials = is_huge(device, bytes) ? 1 : MEMORY_TRIALS;
    } else {
        job.duration_ns = trial_ns(device);
        job.trials = CACHE_TRIALS;
    }
    return job;
}

static size_t list_probes(const struct tim_ert_device *device,
                          const struct tim_ert_request *request, struct probe *probes)
{
    size_t count = 0;
    for (int type = 0; type < device->types; type++) {
        if (!request->skips_type[type])
            probes[count++].job = (struct tim_ert_job){ .ops = device->compute_ops,
                                                        .type = type,
                                                        .bytes = device->compute_bytes,
                                                        .duration_ns = trial_ns(device),
                                                        .trials = COMPUTE_TRIALS };
    }
    for (int level = 0; level < TIM_ERT_LEVELS; level++) {
        for (int size = 0; size < TIM_ERT_SIZES_PER_LEVEL; size++) {
            uint64_t bytes = device->level_bytes[level][size];
            for (int pattern = 0; bytes && pattern < TIM_ERT_PATTERNS; pattern++) {
                if (device->has_pattern[level][pattern])
                    probes[count++].job = bandwidth_job(device, level, pattern, bytes);
            }
        }
    }
    for (size_t variant = 1, usual = count; variant < device->variants; variant++) {
        for (size_t i = 0; i < usual; i++) {
            if (!is_huge(device, probes[i].job.bytes)) {
                probes[count] = probes[i];
                probes[count++].job.variant = variant;
            }
        }
    }
    return count;
}

/* A store in place needs no read of its own and is written back in the background, so these
 * patterns can count twice the bytes of a triad that is just as bound by memory. */
static bool sets_roof(enum tim_ert_level level, enum tim_ert_pattern pattern)
{
    return level != TIM_ERT_DRAM || (pattern != TIM_ERT_UPDATE && pattern != TIM_ERT_AXPY);
}

static void keep_best(struct tim_ert_peaks *peaks, const struct probe *probe,
                      const struct tim_ert_trial *trial)
{
    const struct tim_ert_job *job = &probe->job;
    double rate = (double) (job->ops ? trial->ops : trial->bytes) * 1e9 / (double) trial->ns;
    if (job->ops) {
        if (rate > peaks->flops[job->type]) {
            peaks->flops[job->type] = rate;
            peaks->flops_were_disturbed[job->type] = trial->was_disturbed;
        }
        return;
    }
    struct tim_ert_bandwidth *level = &peaks->bandwidth[job->level];
    level->by_pattern[job->pattern] = TIM_MAX(level->by_pattern[job->pattern], rate);
    if (rate > level->bytes_per_second && sets_roof(job->level, job->pattern)) {
        level->bytes_per_second = rate;
        level->working_set = trial->working_set;
        level->pattern = job->pattern;
        level->was_disturbed = trial->was_disturbed;
    }
}

static bool take_turn(struct tim_ert_device *device, struct probe *probe,
                      struct tim_ert_peaks *peaks)
{
    struct tim_ert_trial trial;
    int64_t batch_ns = TIM_MAX(device->batch_ns, BATCH_NS);
    if (!probe->job.passes && !tim_ert_calibrate(device, &probe->job, batch_ns, &trial))
        return false;
    if (!device->run(device, &probe->job, &trial))
        return false;
    keep_best(peaks, probe, &trial);
    /* The calibration was disturbed, and reading the clock now takes a share of each batch. */
    uint64_t batches = trial.passes / device->workers / probe->job.passes;
    if (batches > 4 * TRIAL_NS / BATCH_NS)
        probe->job.passes *= batches / (TRIAL_NS / BATCH_NS);
    return true;
}

static struct probe *most_deserving(struct probe *probes, size_t count)
{
    struct probe *chosen = probes;
    for (struct probe *probe = probes; probe < probes + count; probe++) {
        if (probe->spent_ns < chosen->spent_ns)
            chosen = probe;
    }
    return chosen;
}

/* A compute roof rests on one probe, and a pass over memory is long. */
static int64_t shares_of_time(const struct probe *probe)
{
    if (probe->job.ops)
        return 4;
    if (probe->job.level != TIM_ERT_DRAM)
        return 1;
    return sets_roof(probe->job.level, probe->job.pattern) ? 16 : 6;
}

bool tim_ert_find_peaks(struct tim_ert_device *device, const struct tim_ert_request *request,
                        struct tim_ert_peaks *peaks)
{
    struct probe probes[MOST_PROBES] = { 0 };
    size_t count = list_probes(device, request, probes);
    char step[64];
    if (peaks->is_gpu)
        snprintf(step, sizeof step, "peaks of GPU %u", peaks->index);
    else
        snprintf(step, sizeof step, "peaks of %u thread%s", peaks->threads,
                 peaks->threads == 1 ? "" : "s");

    int64_t start = tim_clock_ns(CLOCK_MONOTONIC), now = start;
    bool is_right = true;
    while (count && is_right) {
        struct probe *probe = most_deserving(probes, count);
        double part = (double) (now - start) / 1e9 / request->seconds;
        /* A roof is the fastest of all patterns, so each has a turn however late it is. */
        if (part >= 1 && probe->spent_ns)
            break;
        request->progress(step, (size_t) TIM_MIN(100 * part, 99), 100);
        is_right = take_turn(device, probe, peaks);
        int64_t before = now;
        now = tim_clock_ns(CLOCK_MONOTONIC);
        probe->spent_ns += 1 + (now - before) / shares_of_time(probe);
    }
    request->progress(step, 100, 100);
    return is_right;
}
