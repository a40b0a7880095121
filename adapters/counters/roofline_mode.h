/* The settings that the roofline components of the CPU and the GPU read alike. */
#ifndef TIM_COUNTERS_ROOFLINE_MODE_H
#define TIM_COUNTERS_ROOFLINE_MODE_H

#include <stdbool.h>

/* `setting` overrides ROOFLINE_MODE. */
bool tim_roofline_counts_bytes(const char *setting);
/* Whether an entry of a list of events is a term of a sum, as in bytes=EVENT*8. */
bool tim_roofline_is_term(const char *entry);

#endif
