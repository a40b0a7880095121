/* This process's part in the merge of ranks. The first six are those of timemory/unstable.h. */
#ifndef TIM_API_RANKS_H
#define TIM_API_RANKS_H

#include "profile/profile.h"

void tim_ranks_join(int rank, int size);
int tim_ranks_begin(void);
int tim_ranks_fold(const void *bytes, size_t size);
const void *tim_ranks_bytes(size_t *size);
int tim_ranks_write(void);
void tim_ranks_end(int verdict);

/* These are all false in a forked child. */
bool tim_ranks_merge_is_ahead(void);
bool tim_ranks_were_merged(void);
/* Whether the merge has ended regions that the program will yet end itself. */
bool tim_ranks_ended_regions(void);
/* Whether the merged file has all that this process has recorded. */
bool tim_ranks_cover_process(void);

/* On rank 0 after a merge, adds all ranks to a profile that has this process. */
int tim_ranks_add_to(struct tim_profile *profile);

#endif
