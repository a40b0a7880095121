/* Our copy of the environment variables that concern us. The host may change its environment at
 * any time, so it is walked at known moments only, and everything else reads this copy. */
#ifndef TIM_SETTINGS_VARIABLES_H
#define TIM_SETTINGS_VARIABLES_H

#include "base/spelling.h"

/* It tells launches apart, but guards the job's network traffic, and so goes into no file. */
#define TIM_OPEN_MPI_KEY "OMPI_MCA_orte_precondition_transports"

/* Copies the TIMEMORY_ and launcher variables, and forgets those that are gone. */
void tim_variables_refresh(void);

/* From now on these entries stand for the environment. An empty one ends them, and they last. */
void tim_variables_take_from(const char *entries);

/* NULL if it is not set. Takes no lock. */
const char *tim_variable(const char *name);

/* A terminated copy that lasts for ever, the same one for the same text; NULL without memory. */
const char *tim_settings_keep(struct tim_word text);

#endif
