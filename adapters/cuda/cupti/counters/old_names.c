#include "cuda/cupti/counters/old_names.h"

#include <string.h>

#include "common/basics.h"

/* Blackwell's GB20x chips have renamed these. */
#define DRAM(what, way, suffix) "?dram__" what "_" way suffix " ?dram__" what "_op_" way suffix
#define GLOBAL(what, way) "l1tex__t_" what "_pipe_lsu_mem_global_op_" way ".sum"
#define LOCAL(way) "l1tex__t_sectors_pipe_lsu_mem_local_op_" way ".sum"
#define SHARED(way) "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_" way ".sum"
#define BUSY ".avg.pct_of_peak_sustained_active"
#define ATOMIC "lts__t_sectors_op_atom.sum lts__t_sectors_op_red.sum"

static const struct {
    const char *name;
    const char *formula;
} old_names[] = {
    { "achieved_occupancy", "sm__warps_active" BUSY },
    { "active_cycles", "sm__cycles_active.sum" },
    { "active_warps", "sm__warps_active.sum" },
    { "branch_efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct" },
    { "dram_read_bytes", DRAM("bytes", "read", ".sum") },
    { "dram_read_throughput", DRAM("bytes", "read", ".sum.per_second") },
    { "dram_read_transactions", DRAM("sectors", "read", ".sum") },
    { "dram_write_bytes", DRAM("bytes", "write", ".sum") },
    { "dram_write_throughput", DRAM("bytes", "write", ".sum.per_second") },
    { "dram_write_transactions", DRAM("sectors", "write", ".sum") },
    { "elapsed_cycles_sm", "sm__cycles_elapsed.sum" },
    { "eligible_warps_per_cycle", "smsp__warps_eligible.sum.per_cycle_active" },
    { "flop_count_dp", TIM_DOUBLE_OPERATIONS },
    { "flop_count_dp_add", TIM_EXECUTED("dadd") },
    { "flop_count_dp_fma", TIM_EXECUTED("dfma") },
    { "flop_count_dp_mul", TIM_EXECUTED("dmul") },
    { "flop_count_hp", TIM_HALF_OPERATIONS },
    { "flop_count_hp_add", TIM_EXECUTED("hadd") "*2" },
    { "flop_count_hp_fma", TIM_EXECUTED("hfma") "*2" },
    { "flop_count_hp_mul", TIM_EXECUTED("hmul") "*2" },
    { "flop_count_sp", TIM_SINGLE_OPERATIONS },
    { "flop_count_sp_add", TIM_EXECUTED("fadd") " ?" TIM_EXECUTED("fadd2") "*2" },
    { "flop_count_sp_fma", TIM_EXECUTED("ffma") " ?" TIM_EXECUTED("ffma2") "*2" },
    { "flop_count_sp_mul", TIM_EXECUTED("fmul") " ?" TIM_EXECUTED("fmul2") "*2" },
    { "flop_dp_efficiency", "smsp__sass_thread_inst_executed_ops_dadd_dmul_dfma_pred_on.avg.pct_of_"
                            "peak_sustained_elapsed" },
    { "flop_hp_efficiency", "smsp__sass_thread_inst_executed_ops_hadd_hmul_hfma_pred_on.avg.pct_of_"
                            "peak_sustained_elapsed" },
    { "flop_sp_efficiency", "smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on.avg.pct_of_"
                            "peak_sustained_elapsed" },
    { "gld_efficiency", "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct" },
    { "gld_throughput", GLOBAL("bytes", "ld") ".per_second" },
    { "gld_transactions", GLOBAL("sectors", "ld") },
    { "global_load_requests", GLOBAL("requests", "ld") },
    { "global_store_requests", GLOBAL("requests", "st") },
    { "gst_efficiency", "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct" },
    { "gst_throughput", GLOBAL("bytes", "st") ".per_second" },
    { "gst_transactions", GLOBAL("sectors", "st") },
    { "inst_compute_ld_st", TIM_EXECUTED("memory") },
    { "inst_control", TIM_EXECUTED("control") },
    { "inst_executed", "smsp__inst_executed.sum" },
    { "inst_fp_16", TIM_EXECUTED("fp16") },
    { "inst_fp_32", TIM_EXECUTED("fp32") },
    { "inst_fp_64", TIM_EXECUTED("fp64") },
    { "inst_integer", TIM_EXECUTED("integer") },
    { "inst_issued", "smsp__inst_issued.sum" },
    { "inst_per_warp", "smsp__average_inst_executed_per_warp.ratio" },
    { "ipc", "sm__inst_executed.avg.per_cycle_active" },
    { "l2_read_transactions", "lts__t_sectors_op_read.sum " ATOMIC },
    { "l2_write_transactions", "lts__t_sectors_op_write.sum " ATOMIC },
    { "local_load_transactions", LOCAL("ld") },
    { "local_store_transactions", LOCAL("st") },
    { "shared_load_transactions", SHARED("ld") },
    { "shared_store_transactions", SHARED("st") },
    { "sm_efficiency", "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed" },
    { "tex_cache_hit_rate", "l1tex__t_sector_hit_rate.pct" },
    { "thread_inst_executed", "smsp__thread_inst_executed.sum" },
    { "warp_execution_efficiency", "smsp__thread_inst_executed_per_inst_executed.pct" },
    { "warps_launched", "smsp__warps_launched.sum" },
};

const char *tim_old_name_formula(const char *name)
{
    for (size_t i = 0; i < TIM_COUNT_OF(old_names); i++)
        if (strcmp(old_names[i].name, name) == 0)
            return old_names[i].formula;
    return NULL;
}
