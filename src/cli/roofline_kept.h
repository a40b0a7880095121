/* What `timemory roofline` keeps in a run's folder, so that later reports can draw the same. */
#ifndef TIM_CLI_ROOFLINE_KEPT_H
#define TIM_CLI_ROOFLINE_KEPT_H

#include "cli/inputs.h"
#include "report/roofline/roofline.h"

#define TIM_KEPT_ROOFS "roofs.json"

enum tim_mode {
    TIM_MODE_AI,
    TIM_MODE_OP,
    TIM_MODES
};

extern const char *const tim_mode_names[TIM_MODES];

struct tim_kept_roofline {
    struct tim_roofline roofline;
    char folder[PATH_MAX];              /* of the run; empty if there is none */
    char runs[TIM_MODES][NAME_MAX + 1]; /* its own and a neighbour; empty without counters */
    bool was_read;
};

/* With the default choices. Free its roofline afterwards. */
void tim_kept_roofline_init(struct tim_kept_roofline *kept);
/* Both return true also if the run has no such file; false after a message. */
bool tim_kept_roofline_read(struct tim_kept_roofline *kept, const char *folder);
bool tim_kept_roofline_read_beside(struct tim_kept_roofline *kept, const struct tim_inputs *inputs);
/* Into each of its runs. A failure costs only a warning. */
void tim_kept_roofline_write(const struct tim_kept_roofline *kept);
/* Replaces the roofs with those of an ert_results.json. False after a message. */
bool tim_read_roofs(tim_roofs *roofs, const char *path);

/* From the counters of `profile` and its neighbour if there are any, and else from declared work.
 * False after a message. */
bool tim_kept_roofline_find_regions(struct tim_kept_roofline *kept,
                                    const struct tim_profile *profile, bool is_declared);

#endif
