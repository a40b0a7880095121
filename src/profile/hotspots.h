/* Where samples fell, whoever the callers were. */
#ifndef TIM_PROFILE_HOTSPOTS_H
#define TIM_PROFILE_HOTSPOTS_H

#include "profile/addresses.h"

struct tim_hotspot {
    struct tim_source_frame place;
    double self; /* in the raw units of the component's first value */
};

struct tim_hotspots {
    TIM_ARRAY(struct tim_hotspot) spots; /* the hottest first */
    double total;
};

/* Whether its rows are call stacks, and its laps samples. */
bool tim_component_is_sampled(const struct timemory_component *component);

/* A spot for each function, or for each line of each, over all threads and processes. They add up
 * to everything that the component measured. There are none in a span for which some of that is
 * unknown. Returns 0 or -ENOMEM; free `spots` either way. */
int tim_hotspots_find(struct tim_hotspots *hotspots, const struct tim_profile *profile,
                      const struct timemory_component *component, bool by_line);

#endif
