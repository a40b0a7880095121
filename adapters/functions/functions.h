/* What libtimemory-functions exports, to libtimemory and to `timemory run`. No promise is made. */
#ifndef TIM_FUNCTIONS_FUNCTIONS_H
#define TIM_FUNCTIONS_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

#define TIM_EXPORTED __attribute__((visibility("default")))

/* Once. Takes the functions that the settings choose, now and as libraries are loaded. If other
 * threads exist, functions wait whose first bytes one of them could be in the middle of. */
TIM_EXPORTED void timemory_functions_start(void);
/* How many have been taken so far. */
TIM_EXPORTED size_t timemory_functions_taken(void);
/* Patches those that wait. All other threads must be stopped, and `places` lists where every
 * thread will go on. Returns how many still wait, because a thread is in the way. It neither
 * allocates nor enters the loader, whose locks a stopped thread may hold. */
TIM_EXPORTED size_t timemory_functions_patch_stopped(const uintptr_t *places, size_t count);

#endif
