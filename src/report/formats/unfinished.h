/* What became of the processes that did not finish, and where their threads were. */
#ifndef TIM_REPORT_FORMATS_UNFINISHED_H
#define TIM_REPORT_FORMATS_UNFINISHED_H

#include "profile/activity.h"
#include "report/formats/terminal.h"

/* Both write nothing if all finished, and return 0 or -ENOMEM. The second adds a key to an object
 * that has some already. */
int tim_unfinished_text(const struct tim_terminal *terminal, const struct tim_profile *profile);
int tim_unfinished_json(struct tim_emitter *out, const struct tim_profile *profile);

/* Never negative, though another host's clock may be ahead. */
double tim_checkpoint_age_ns(const struct tim_process *process);

#endif
