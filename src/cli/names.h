/* Naming a profile's addresses, and keeping the names. */
#ifndef TIM_CLI_NAMES_H
#define TIM_CLI_NAMES_H

#include "profile/profile.h"

/* The names go into each file that its process will not write again, unless the file is not ours to
 * replace. `must_keep` makes that, and any other failure to write, worth a warning. */
void tim_names_add(struct tim_profile *profile, bool must_keep);

#endif
