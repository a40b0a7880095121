#ifndef TIM_PROFILE_UNDER_H
#define TIM_PROFILE_UNDER_H

#include "profile/profile.h"

/* Makes the profile that of the outermost regions with this label, as if nothing else had run.
 * It may have no summary. Returns 0, -ENOENT if no region has the label, or -ENOMEM. */
int tim_profile_keep_under(struct tim_profile *profile, const char *label);

#endif
