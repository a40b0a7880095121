/* Runs every loop of KERNEL, then again with a pass that is counted but not made. Prints how many
 * loops passed the check, and how many cheats it caught. */
#include <stdio.h>

#include "ert/work.h"

#ifndef KERNEL
#define KERNEL tim_ert_plain
#endif
#define LARGEST (5 * 4096 + 64)

static _Alignas(TIM_CACHE_LINE) char data[LARGEST];
static int right, caught, total;

static void check(struct tim_ert_job job)
{
    struct tim_ert_work work;
    tim_ert_work_begin(&work, &KERNEL, &job, data);
    tim_ert_work_run(&work, 3);
    bool is_right = tim_ert_work_is_right(&work);
    tim_ert_work_run(&work, 1);
    right += is_right && tim_ert_work_is_right(&work);
    work.passes += 2;
    caught += !tim_ert_work_is_right(&work);
    total++;
}

int main(void)
{
    static const uint64_t sizes[] = { 64, 448, TIM_ERT_COMPUTE_BYTES, LARGEST };
    for (size_t i = 0; i < TIM_COUNT_OF(sizes); i++) {
        for (int type = 0; type < TIM_ERT_CPU_TYPES; type++) {
            for (unsigned ops = 1; ops <= TIM_ERT_MOST_OPS; ops *= 2)
                check((struct tim_ert_job){ .ops = ops, .type = type, .bytes = sizes[i] });
        }
        for (int pattern = 0; pattern < TIM_ERT_PATTERNS; pattern++) {
            if (KERNEL.move[pattern] && sizes[i] >= 4 * TIM_ERT_BLOCK)
                check((struct tim_ert_job){ .pattern = pattern, .bytes = sizes[i] });
        }
    }
    printf("%s: of %d, %d right and %d caught\n", KERNEL.name, total, right, caught);
    return 0;
}
