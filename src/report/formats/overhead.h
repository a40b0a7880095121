/* What measuring cost a run, and which functions it gave up to cost less. */
#ifndef TIM_REPORT_FORMATS_OVERHEAD_H
#define TIM_REPORT_FORMATS_OVERHEAD_H

#include "profile/profile.h"
#include "report/formats/terminal.h"

#define TIM_OVERHEAD_TEXT_SIZE 128

/* The recorder's estimate of its own time, over the time that threads were alive. NAN if some
 * of the profile was imported. */
double tim_overhead_percent(const struct tim_profile *profile);
/* Such as "1.2% (estimated)", or "1.2% (estimated); 30.0% of the sampled CPU time". */
void tim_describe_overhead(const struct tim_profile *profile, char text[TIM_OVERHEAD_TEXT_SIZE]);
/* Keys of the top object, each after a comma. Returns 0 or -ENOMEM. */
int tim_overhead_json(struct tim_emitter *out, const struct tim_profile *profile);

bool tim_has_switched_off(const struct tim_profile *profile);
/* A note that starts with `lead`, and then up to `most_names` lines. Returns 0 or -ENOMEM. */
int tim_text_switched_off(const struct tim_terminal *terminal, const struct tim_profile *profile,
                          const char *lead, size_t most_names);

#endif
