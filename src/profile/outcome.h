/* What `timemory run` knows of the program as a whole. It has a .tim file of its own, without rows,
 * which stands for the program's first process unless that one has recorded too. */
#ifndef TIM_PROFILE_OUTCOME_H
#define TIM_PROFILE_OUTCOME_H

#include "profile/scan.h"

/* Of `process`, its strings and its pid, rank and two start times count. Returns 0 or a negative
 * errno value. */
int tim_outcome_write(const char *path, const struct tim_process *process,
                      const struct tim_outcome *outcome);

/* For the reader of images, with its conventions. The strings are copied. */
int tim_outcome_read(struct tim_profile *profile, struct tim_process *process,
                     const struct tim_scan *scan, const char **damage);

/* After the last file was added: fills `outcomes` and each `ended_by`, and drops the processes that
 * only stand for another. Returns 0 or -ENOMEM. */
int tim_profile_gather_outcomes(struct tim_profile *profile);

#endif
