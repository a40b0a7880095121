/* For the files of the stand-in for CUPTI.
 *
 *     SIM_CUPTI_BUSY   if set, another tool has subscribed
 *     SIM_CUPTI_DROP   of this many activity records, one is dropped
 *     SIM_CUPTI_FATAL  if set, CUPTI fails for good when a context ends
 *     SIM_CUPTI_RARE   if set, copies within a device cross devices, and kernels cause overhead
 *     SIM_CUPTI_STEP   how far apart correlation ids are, as if other calls came in between
 */
#ifndef SIM_CUPTI_SHARED_H
#define SIM_CUPTI_SHARED_H

#include <cupti.h>

#include "gpu.h"

/* First in each function. Forbids a call in the child of a process that has used CUPTI, or after
 * CUDA has shut down. */
void sim_cupti_check(const char *function);
/* CUPTI's id for one of the simulator's. */
uint32_t sim_cupti_id(uint32_t correlation);
/* Calls the subscriber, if it has enabled this callback. */
void sim_cupti_tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

#endif
