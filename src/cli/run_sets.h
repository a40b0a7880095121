/* Several runs, each a profile of its own: for `diff` and `report --scaling`. */
#ifndef TIM_CLI_RUN_SETS_H
#define TIM_CLI_RUN_SETS_H

#include "cli/inputs.h"

struct tim_set_run {
    struct tim_inputs inputs;
    size_t path; /* which of those that were named led to it */
};

/* All zero is empty. */
struct tim_run_set {
    TIM_ARRAY(struct tim_set_run) runs; /* by path, and then oldest first; each has a process */
    size_t failures;                    /* each got a message */
};

/* An output folder gives all of its runs, and any other folder without profiles those of its
 * sub-folders. A run that is named twice counts once. */
void tim_run_set_read(struct tim_run_set *set, char *const *paths, size_t count);
void tim_run_set_free(struct tim_run_set *set);

/* Whether all of it finished and could be read. */
bool tim_run_is_whole(const struct tim_inputs *run);
/* Equal for runs of the same programs, builds and number of ranks. */
uint64_t tim_run_kind(const struct tim_profile *run);

#endif
