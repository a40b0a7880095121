/* The metrics and events of nvprof and timemory 3.3, which current GPUs do not have. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_OLD_NAMES_H
#define TIM_CUDA_CUPTI_COUNTERS_OLD_NAMES_H

#define TIM_EXECUTED(opcode) "smsp__sass_thread_inst_executed_op_" opcode "_pred_on.sum"

/* Formulas, as in values.h. Half-precision instructions work on pairs, as Blackwell's FFMA2 does.
 */
#define TIM_HALF_OPERATIONS \
    TIM_EXECUTED("hadd") "*2 " TIM_EXECUTED("hmul") "*2 " TIM_EXECUTED("hfma") "*4 "
/* clang-format off */
#define TIM_SINGLE_OPERATIONS \
    TIM_EXECUTED("fadd") " " TIM_EXECUTED("fmul") " " TIM_EXECUTED("ffma") "*2 " \
    "?" TIM_EXECUTED("fadd2") "*2 ?" TIM_EXECUTED("fmul2") "*2 ?" TIM_EXECUTED("ffma2") "*4 "
/* clang-format on */
#define TIM_DOUBLE_OPERATIONS \
    TIM_EXECUTED("dadd") " " TIM_EXECUTED("dmul") " " TIM_EXECUTED("dfma") "*2 "

/* NULL unless the name is one of them. */
const char *tim_old_name_formula(const char *name);

#endif
