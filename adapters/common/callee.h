/* A process may hold several copies of a library, as when Python's packages each bring their own.
 */
#ifndef TIM_COMMON_CALLEE_H
#define TIM_COMMON_CALLEE_H

#include <timemory/unstable.h>

/* The copy that a wrapped call will reach, for dlsym, or NULL. `symbol` is any that it defines. It
 * stays loaded. Changes errno and dlerror. */
void *tim_library_called(const struct timemory_wrapped *call, const char *symbol);

#endif
