/* The list of TIMEMORY_FUNCTIONS_LIST. */
#ifndef TIM_FUNCTIONS_LIST_H
#define TIM_FUNCTIONS_LIST_H

#include "object.h"

/* On stderr: a line for each selected function, and the totals. */
void tim_list_object(const struct tim_object *object);

/* For the listings of `timemory-run`, and otherwise nothing. The second ends the process. */
void tim_list_for_command(const struct tim_object *object);
void tim_list_end_for_command(void);

#endif
