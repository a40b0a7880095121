/* Activity records on their way to the client. The first three need sim_lock. */
#ifndef SIM_CUPTI_RECORDS_H
#define SIM_CUPTI_RECORDS_H

#include "cupti_shared.h"

union sim_record {
    CUpti_ActivityKind kind;
    CUpti_ActivityKernel10 kernel;
    CUpti_ActivityMemcpy6 copy;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityOverhead3 overhead;
    CUpti_ActivityMemset4 set;
    CUpti_ActivityAPI call;
    CUpti_ActivityMemory4 memory;
};

bool sim_records_want(CUpti_ActivityKind kind);
/* Ignored unless its kind is enabled. With `work`, it is incomplete until that has finished. */
void sim_records_add(const union sim_record *record, const struct sim_work *work);
void sim_records_finish(const struct sim_work *work);
/* Full buffers whose records are complete, on another thread. */
void sim_records_deliver(void);
/* What to add to a time of the simulator, now, for one on CUPTI's clock. */
uint64_t sim_clock_offset(void);

#endif
