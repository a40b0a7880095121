/* The statistics of `timemory diff`, on seeded synthetic runs. docs/diff.md quotes the rates that
 * this prints. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "report/formats/comparison.h"
#include "report/formats/statistics.h"
#include "unit.h"

#define REGIONS 200
#define TRIALS 1000
#define SLOWED 77

struct experiment {
    size_t runs;
    double noise;
    double slowdown;        /* of one region */
    double shared_noise;    /* of whole runs, as on a busy machine */
    double spread_of_noise; /* between regions, as the deviation of its logarithm */
    double stray_chance;    /* that a figure is half as large again */
};

struct rates {
    double verdicts[TIM_NOTHING_IN_COMMON + 1];
    double caught;  /* the slowed region is named */
    double covered; /* every interval holds the true ratio */
    size_t enough_runs;
};

static void *needed(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static double uniform(uint64_t *seed)
{
    return ((double) (next_random(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static void make_runs(struct tim_comparison *comparison, struct experiment experiment,
                      uint64_t *seed)
{
    static struct tim_label label;
    struct tim_joined *joined = &comparison->joined;
    double sizes[REGIONS + 1], noises[REGIONS + 1];
    for (size_t row = 0; row <= REGIONS; row++) {
        ((struct tim_row *) needed(TIM_ARRAY_APPEND(joined->tree.rows)))->label = &label;
        sizes[row] = 1e7 * pow(1000, uniform(seed));
        noises[row] = experiment.noise * exp(experiment.spread_of_noise * normal(seed));
    }
    for (size_t run = 0; run < 2 * experiment.runs; run++) {
        struct tim_joined_column *column = needed(TIM_ARRAY_APPEND(joined->columns));
        double pace = 1 + experiment.shared_noise * normal(seed);
        for (size_t row = 0; row <= REGIONS; row++) {
            double *figure = needed(TIM_ARRAY_APPEND(column->figures));
            *figure = sizes[row] * pace * fmax(1 + noises[row] * normal(seed), 0.1);
            *figure *= uniform(seed) < experiment.stray_chance ? 1.5 : 1;
            *figure *= row == SLOWED && run >= experiment.runs ? 1 + experiment.slowdown : 1;
        }
    }
    comparison->sides[TIM_BASE].runs.count = comparison->sides[TIM_NEW].runs.count =
        experiment.runs;
}

static struct rates try_out(const char *title, struct experiment experiment, int trials)
{
    struct rates rates = { 0 };
    uint64_t seed = 1;
    for (int trial = 0; trial < trials; trial++) {
        struct tim_comparison comparison = { .threshold = 0.05, .absolute_raw = 1e6 };
        make_runs(&comparison, experiment, &seed);
        assert_int_equal(tim_comparison_judge(&comparison), 0);
        bool is_covered = true;
        for (size_t row = 1; row <= REGIONS; row++) {
            double truth = row == SLOWED ? 1 + experiment.slowdown : 1;
            is_covered &=
                comparison.changes[row].low < truth && truth < comparison.changes[row].high;
        }
        rates.verdicts[comparison.verdict] += 1.0 / trials;
        rates.caught += (double) (comparison.changes[SLOWED].status == TIM_WORSE) / trials;
        rates.covered += (double) is_covered / trials;
        rates.enough_runs = TIM_MAX(rates.enough_runs, comparison.enough_runs);
        tim_comparison_free(&comparison);
    }
    printf("%s: regression %.1f %%, too noisy %.1f %%, caught %.1f %%, covered %.1f %%\n", title,
           100 * rates.verdicts[TIM_REGRESSION], 100 * rates.verdicts[TIM_TOO_NOISY],
           100 * rates.caught, 100 * rates.covered);
    return rates;
}

static void equal_programs_pass(void **state)
{
    (void) state;
    struct rates rates = try_out("equal", (struct experiment){ 7, .noise = 0.05 }, TRIALS);
    assert_true(rates.verdicts[TIM_REGRESSION] < 0.02);
    assert_true(rates.verdicts[TIM_PASS] > 0.95);
    assert_true(rates.covered > 0.97);
}

static void one_slower_region_is_caught(void **state)
{
    (void) state;
    struct experiment slower = { 7, .noise = 0.05, .slowdown = 0.2 };
    assert_true(try_out("slower", slower, TRIALS).caught >= 0.95);
}

static void other_kinds_of_noise_raise_few_alarms(void **state)
{
    (void) state;
    struct experiment shared = { 7, .noise = 0.02, .shared_noise = 0.05 };
    struct experiment uneven = { 7, .noise = 0.03, .spread_of_noise = 0.7 };
    struct experiment strays = { 7, .noise = 0.02, .stray_chance = 0.02 };
    struct experiment fewest = { 3, .noise = 0.02 };
    assert_true(try_out("shared noise", shared, TRIALS).verdicts[TIM_REGRESSION] < 0.02);
    assert_true(try_out("uneven noise", uneven, TRIALS).verdicts[TIM_REGRESSION] < 0.02);
    assert_true(try_out("stray figures", strays, TRIALS).verdicts[TIM_REGRESSION] < 0.02);
    assert_true(try_out("three runs", fewest, TRIALS).verdicts[TIM_REGRESSION] < 0.02);
}

static void the_runs_that_it_asks_for_are_enough(void **state)
{
    (void) state;
    struct experiment noisy = { 4, .noise = 0.1, .slowdown = 0.2 };
    struct rates rates = try_out("noisy", noisy, 10);
    assert_true(rates.verdicts[TIM_PASS] == 0);
    assert_in_range(rates.enough_runs, 12, 22);
    noisy.runs = rates.enough_runs;
    assert_true(try_out("with more runs", noisy, 50).caught > 0.7);
}

/* From the tables of Student's distribution. */
static void critical_values_are_the_published_ones(void **state)
{
    (void) state;
    assert_float_equal(tim_student_critical(0.025, 1), 12.706, 0.001);
    assert_float_equal(tim_student_critical(0.005, 4), 4.604, 0.001);
    assert_float_equal(tim_student_critical(0.0005, 12), 4.318, 0.001);
    assert_float_equal(tim_student_critical(0.025, 120), 1.980, 0.001);
    assert_float_equal(tim_student_critical(0.005, 1000), 2.581, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_programs_pass),
        cmocka_unit_test(one_slower_region_is_caught),
        cmocka_unit_test(other_kinds_of_noise_raise_few_alarms),
        cmocka_unit_test(the_runs_that_it_asks_for_are_enough),
        cmocka_unit_test(critical_values_are_the_published_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
