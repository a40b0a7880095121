/* Components that stand for others, which are chosen at run time. Any thread. */
#ifndef TIM_COMPONENTS_USER_BUNDLES_H
#define TIM_COMPONENTS_USER_BUNDLES_H

#include "components/registry.h"

/* Replaces each user bundle by its members as they are now. One that is switched off has none. */
void tim_user_bundles_expand(struct tim_selection *selection);
bool tim_is_user_bundle(const struct timemory_component *component);
/* Appends members, or with NULL removes all that were appended. */
void tim_user_bundle_configure(const struct timemory_component *bundle, const char *list);
/* Adds to the members that it has while nothing names any. */
void tim_user_bundle_add_defaults(const struct timemory_component *bundle, const char *list);

#endif
