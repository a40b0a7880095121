/* The options of `timemory-run` that are no settings; see timemory/unstable.h. */
#ifndef TIM_FUNCTIONS_ORDERS_H
#define TIM_FUNCTIONS_ORDERS_H

#include "file.h"

/* "" if it is not set. */
const char *tim_order(const char *variable);
/* Fills in what the mode asks for. */
void tim_orders_configure(struct timemory_function_options *options);
/* Whether the size limits and --stdlib let a function through. One that the
 * user has named is held only to limits that the user has given. */
bool tim_orders_allow(const struct tim_file *file, const struct tim_routine *routine,
                      bool is_named);

#endif
