/* The figures of a whole program in words, for `timemory run`, `runs` and `report` alike. */
#ifndef TIM_REPORT_FORMATS_OUTCOME_TEXT_H
#define TIM_REPORT_FORMATS_OUTCOME_TEXT_H

#include "profile/profile.h"
#include "report/formats/readable.h"

#define TIM_OUTCOME_TEXT_SIZE 256

struct tim_readable tim_readable_bytes(double bytes);

bool tim_outcome_is_success(const struct tim_outcome *outcome);
/* A launcher ends the other ranks once one has failed, so the earliest failure is the likely cause.
 * Ends that were not seen come after those that were, and successes last. */
bool tim_outcome_failed_before(const struct tim_outcome *one, const struct tim_outcome *other);

/* The times of several add up, except that elapsed time and memory are the largest. The ending is
 * that of the earliest failure, and the label the first there is. `count` is at least 1. */
struct tim_outcome tim_outcomes_total(const struct tim_outcome *const *outcomes, size_t count);

/* As in "exit status 3" or "killed by signal 9 (Killed)". */
void tim_describe_ending(const struct tim_outcome *outcome, char text[TIM_OUTCOME_TEXT_SIZE]);
/* As in "1.20 s elapsed, 900 ms CPU (800 ms user, 100 ms system), 12.0 MB peak memory". */
void tim_describe_usage(const struct tim_outcome *outcome, char text[TIM_OUTCOME_TEXT_SIZE]);

#endif
