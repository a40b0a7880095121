/* Keeping all loaded objects patched. */
#ifndef TIM_INTERCEPT_SCAN_H
#define TIM_INTERCEPT_SCAN_H

#include <stddef.h>

/* Calls `work` under tim_lock, while no object can come or go. The loader's lock is taken first, as
 * it is by a thread that allocates inside dl_iterate_phdr. */
void tim_scan_hold_objects(void (*work)(void *), void *argument);

/* See timemory/unstable.h. */
void tim_scan_watch_libraries(void (*notice)(void));
/* dl_iterate_phdr, kept out of the way of a fork. */
struct dl_phdr_info;
void tim_scan_visit(int (*callback)(struct dl_phdr_info *, size_t, void *), void *argument);

#endif
