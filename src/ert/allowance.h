/* How much of the machine this process may take. */
#ifndef TIM_ERT_ALLOWANCE_H
#define TIM_ERT_ALLOWANCE_H

#include <stdint.h>

/* UINT64_MAX where there is no limit. */
struct tim_ert_allowance {
    uint64_t processors; /* that the control groups' quotas keep busy; at least 1 */
    uint64_t bytes;      /* that are available, within the control groups and resource limits */
};

/* `root` goes before /proc and /sys. */
struct tim_ert_allowance tim_ert_read_allowance(const char *root);

#endif
