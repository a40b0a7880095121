/* What the stand-ins for CUPTI's profilers share. Metrics, their plans and source lines come from
 * the toolkit's real CUPTI, which needs no GPU for them.
 *
 *     SIM_CHIP           the GPU's chip; GH100 by default. "none" is too old for CUPTI
 *     SIM_PROFILER_FAIL  FUNCTION:RESULT makes that function fail
 *     SIM_CUBIN          a file that is loaded as a module along with each context */
#ifndef SIM_COUNTED_H
#define SIM_COUNTED_H

#include <cupti.h>

#include "gpu.h"

/* Places in a kernel's `notes`. */
enum {
    SIM_DOUBLE_FMAS,
    SIM_SINGLE_FMAS,
    SIM_HALF_FMAS, /* on pairs */
    SIM_BYTES_COPIED
};

#define SIM_REQUIRE(condition) \
    ((condition) ? (void) 0 : sim_forbid("%s needs %s", __func__, #condition))

/* Logs the call, checks its parameters' head, and returns early if it is to fail. */
#define SIM_PROFILER_CALL(size, expected, private)                \
    do {                                                          \
        SIM_REQUIRE((size) == (expected) && !(private));          \
        CUptiResult failure_ = sim_profiler_begin_call(__func__); \
        if (failure_)                                             \
            return failure_;                                      \
    } while (0)

CUptiResult sim_profiler_begin_call(const char *function);
void *sim_real_cupti(const char *function);
/* The one profiler of a device's counters. */
void sim_claim_counters(CUcontext context);
void sim_release_counters(CUcontext context);
/* The work that is being profiled must be over, and no capture may be under way. */
void sim_profiler_synchronize(CUcontext context);

#define SIM_REAL(function) ((__typeof__(function) *) sim_real_cupti(#function))

#endif
