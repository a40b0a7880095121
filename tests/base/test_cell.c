#include <fenv.h>
#include <math.h>

#include "base/cell.h"
#include "random.h"
#include "unit.h"

#define LAPS 2000

static void quiet_squares_raise_nothing_and_differ_only_by_rounding(void **state)
{
    (void) state;
    uint64_t seed = 1;
    for (int bits = 1; bits <= 52; bits++) {
        struct tim_cell cell = { .first = (double) (next_random(&seed) >> (64 - bits)) };
        int refusals = 0;
        for (int i = 0; i < LAPS; i++) {
            volatile double lap = (double) (next_random(&seed) >> (64 - bits));
            double squares = 0;
            feclearexcept(FE_ALL_EXCEPT);
            volatile bool is_done = tim_cell_squares_quietly(&cell, lap, &squares);
            volatile double quiet = squares;
            assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
            double plain = tim_cell_squares_with(&cell, lap);
            assert_true(!is_done || fabs(quiet - plain) <= plain * 0x1p-51);
            refusals += !is_done;
            tim_cell_add(&cell, lap, is_done ? quiet : plain);
        }
        assert_in_range(refusals, 0, 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quiet_squares_raise_nothing_and_differ_only_by_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
