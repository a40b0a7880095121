/* Pinned threads that run a job together, each in memory that it touched first. */
#ifndef TIM_ERT_TEAM_H
#define TIM_ERT_TEAM_H

#include "ert/kernel.h"
#include "ert/topology.h"

struct tim_ert_team;

/* Each thread gets `bytes`, aligned to `alignment`. NULL after a message. */
struct tim_ert_team *tim_ert_team_start(const struct tim_ert_processor *processors, unsigned count,
                                        const struct tim_ert_kernel *kernel, size_t bytes,
                                        size_t alignment);
/* As `run` in struct tim_ert_device. */
bool tim_ert_team_run(struct tim_ert_team *team, const struct tim_ert_job *job,
                      struct tim_ert_trial *best);
void tim_ert_team_stop(struct tim_ert_team *team);

#endif
