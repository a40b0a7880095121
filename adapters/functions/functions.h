/* What libtimemory-functions exports, to libtimemory. No promise is made. */
#ifndef TIM_FUNCTIONS_FUNCTIONS_H
#define TIM_FUNCTIONS_FUNCTIONS_H

#define TIM_EXPORTED __attribute__((visibility("default")))

/* Once. Takes the functions that the settings choose, now and as libraries are loaded. If other
 * threads exist, functions wait whose first bytes one of them could be in the middle of. */
TIM_EXPORTED void timemory_functions_start(void);
/* Removes the patches, and takes no more functions. */
TIM_EXPORTED void timemory_functions_stop(void);

#endif
