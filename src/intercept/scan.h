/* Keeping all loaded objects patched. */
#ifndef TIM_INTERCEPT_SCAN_H
#define TIM_INTERCEPT_SCAN_H

/* Calls `work` under tim_lock, while no object can come or go. The loader's lock is taken first, as
 * it is by a thread that allocates inside dl_iterate_phdr. */
void tim_scan_hold_objects(void (*work)(void *), void *argument);

/* See timemory/unstable.h. */
void tim_scan_watch_libraries(void (*notice)(void));

#endif
