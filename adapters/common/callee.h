/* A process may hold several copies of a library, as when Python's packages each bring their own.
 */
#ifndef TIM_COMMON_CALLEE_H
#define TIM_COMMON_CALLEE_H

/* The copy that a wrapped call will reach, for dlsym, or NULL. `symbol` is any that it defines. It
 * stays loaded. Changes errno and dlerror. */
void *tim_library_called(const void *original, const void *caller, const char *symbol);

#endif
