#include <sched.h>

#include "ert/team.h"
#include "unit.h"

static bool run_on_team(const struct tim_ert_kernel *kernel, struct tim_ert_job job,
                        struct tim_ert_trial *trial)
{
    struct tim_ert_processor processor = { .number = sched_getcpu() };
    struct tim_ert_team *team = tim_ert_team_start(&processor, 1, kernel, job.bytes, 4096);
    assert_non_null(team);
    bool is_right = tim_ert_team_run(team, &job, trial);
    tim_ert_team_stop(team);
    return is_right;
}

static void bytes_are_counted_as_stream_counts_them(void **state)
{
    (void) state;
    static const struct {
        enum tim_ert_pattern pattern;
        unsigned arrays, bytes_per_element;
    } cases[] = { { TIM_ERT_LOAD, 1, 8 },    { TIM_ERT_LOAD4, 4, 32 }, { TIM_ERT_COPY, 2, 16 },
                  { TIM_ERT_UPDATE, 1, 16 }, { TIM_ERT_AXPY, 2, 24 },  { TIM_ERT_TRIAD, 3, 24 } };
    for (size_t i = 0; i < TIM_COUNT_OF(cases); i++) {
        struct tim_ert_job job = { .pattern = cases[i].pattern,
                                   .bytes = cases[i].arrays * 1024 * sizeof(double),
                                   .passes = 5,
                                   .trials = 3 };
        struct tim_ert_trial trial;
        assert_true(run_on_team(tim_ert_choose_kernel(NULL), job, &trial));
        assert_int_equal(trial.bytes, 5 * 1024 * cases[i].bytes_per_element);
    }
}

static void compute_a_pass_less(void *data, size_t bytes, unsigned ops, uint64_t passes)
{
    tim_ert_plain.compute[TIM_ERT_FP32](data, bytes, ops, passes - 1);
}

static uint64_t update_a_block_less(void *data, size_t bytes, uint64_t first, uint64_t passes)
{
    return tim_ert_plain.move[TIM_ERT_UPDATE](data, bytes - TIM_ERT_BLOCK, first, passes);
}

static void a_kernel_that_skips_work_gives_no_speed(void **state)
{
    (void) state;
    struct tim_ert_kernel lazy = tim_ert_plain;
    lazy.compute[TIM_ERT_FP32] = compute_a_pass_less;
    lazy.move[TIM_ERT_UPDATE] = update_a_block_less;
    struct tim_ert_trial trial;
    for (unsigned ops = 0; ops <= 2; ops++) {
        struct tim_ert_job job = {
            .ops = ops, .pattern = TIM_ERT_UPDATE, .bytes = 4096, .passes = 100
        };
        assert_true(run_on_team(&tim_ert_plain, job, &trial));
        assert_false(run_on_team(&lazy, job, &trial));
    }
}

static void passes_stop_before_a_float_loses_count(void **state)
{
    (void) state;
    struct tim_ert_job job = { .ops = 4096, .bytes = 64, .passes = 100000, .trials = 2 };
    struct tim_ert_trial trial;
    assert_true(run_on_team(tim_ert_choose_kernel(NULL), job, &trial));
    assert_int_equal(trial.passes, 4095);
    assert_int_equal(trial.ops, trial.passes * 16 * 4096);
}

/* A millisecond for anything, in which update is the fastest, memory is disturbed, and the
 * second variant is better at fp32. */
static bool pretend(struct tim_ert_device *device, const struct tim_ert_job *job,
                    struct tim_ert_trial *best)
{
    static const uint64_t bytes[TIM_ERT_PATTERNS] = { 3, 4, 2, 9, 8, 1, 5 };
    *best = (struct tim_ert_trial){
        .working_set = job->bytes,
        .passes = job->passes,
        .bytes = bytes[job->pattern],
        .ops = job->type == TIM_ERT_FP32 && job->variant ? 20 : 10,
        .ns = 1000000,
        .was_disturbed = job->bytes == device->level_bytes[TIM_ERT_DRAM][0],
    };
    return true;
}

static void ignore_progress(const char *step, size_t done, size_t total)
{
    (void) step, (void) done, (void) total;
}

static void every_pattern_has_a_turn_and_memory_ignores_stores_in_place(void **state)
{
    (void) state;
    struct tim_ert_device device = {
        .workers = 1,
        .level_bytes = { [TIM_ERT_L2] = { 7 }, [TIM_ERT_DRAM] = { 99 } },
        .types = TIM_ERT_CPU_TYPES,
        .variants = 2,
        .compute_ops = 2,
        .run = pretend
    };
    memset(device.has_pattern, true, sizeof device.has_pattern);
    struct tim_ert_request request = { .seconds = 1e-9, .progress = ignore_progress };
    struct tim_ert_peaks peaks = { 0 };
    assert_true(tim_ert_find_peaks(&device, &request, &peaks));
    assert_true(peaks.flops[TIM_ERT_FP32] == 20000 && peaks.flops[TIM_ERT_FP64] == 10000);
    assert_true(peaks.bandwidth[TIM_ERT_L1].bytes_per_second == 0);
    assert_true(peaks.bandwidth[TIM_ERT_L2].bytes_per_second == 9000);
    assert_true(peaks.bandwidth[TIM_ERT_DRAM].bytes_per_second == 5000);
    assert_true(peaks.bandwidth[TIM_ERT_DRAM].by_pattern[TIM_ERT_UPDATE] == 9000);
    assert_int_equal(peaks.bandwidth[TIM_ERT_DRAM].working_set, 99);
    assert_true(tim_ert_was_disturbed(&peaks));
    assert_false(peaks.bandwidth[TIM_ERT_L2].was_disturbed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_counted_as_stream_counts_them),
        cmocka_unit_test(a_kernel_that_skips_work_gives_no_speed),
        cmocka_unit_test(passes_stop_before_a_float_loses_count),
        cmocka_unit_test(every_pattern_has_a_turn_and_memory_ignores_stores_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
