/* Profiles of parallel launches, whose ranks come from a merged file, from their own, or from both.
 */
#ifndef TIM_PROFILE_RANKS_H
#define TIM_PROFILE_RANKS_H

#include "profile/profile.h"

/* To call once all files are added. Keeps each rank's laps once, and sorts the processes by rank.
 * Returns 0 or -ENOMEM. */
int tim_profile_settle_ranks(struct tim_profile *profile);

/* The size of the launch; 1 if the profile is not of several ranks. */
uint32_t tim_profile_rank_count(const struct tim_profile *profile);
/* With those that summaries stand for. */
size_t tim_profile_process_count(const struct tim_profile *profile);
bool tim_profile_has_summary(const struct tim_profile *profile);
/* The processes from `first` on whose ranks are below `end`, up to a summary. It owns nothing. */
struct tim_profile tim_profile_part(const struct tim_profile *profile, size_t first, int64_t end);
/* The finished laps of all its rows and components, which grow as long as it records. */
uint64_t tim_process_laps(const struct tim_process *process);

#endif
