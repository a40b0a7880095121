#include "report/roofline/roofline.h"

#define OF_FLOPS false, "operations", "bytes", "FLOP", "B"

const struct tim_roofline_type tim_roofline_types[] = {
    { "cpu_roofline", "cpu", "cpu_roofline_flops", TIM_FP64, OF_FLOPS },
    { "cpu_roofline_sp", "cpu", "cpu_roofline_sp_flops", TIM_FP32, OF_FLOPS },
    { "cpu_roofline_dp", "cpu", "cpu_roofline_dp_flops", TIM_FP64, OF_FLOPS },
    { "gpu_roofline", "gpu", "gpu_roofline_flops", TIM_FP64, OF_FLOPS },
    { "gpu_roofline_hp", "gpu", "gpu_roofline_hp_flops", TIM_FP16, OF_FLOPS },
    { "gpu_roofline_sp", "gpu", "gpu_roofline_sp_flops", TIM_FP32, OF_FLOPS },
    { "gpu_roofline_dp", "gpu", "gpu_roofline_dp_flops", TIM_FP64, OF_FLOPS },
    { "gpu_roofline_inst", "gpu", "gpu_roofline_flops", TIM_FP64, true, "instructions",
      "transactions", "inst", "TXN" },
};

const char *const tim_gpu_timers[] = { "cupti_activity", "cuda_event", "hip_event" };
