/* Laps that are added afterwards, perhaps by another thread. See timemory/unstable.h. */
#ifndef TIM_RECORD_WAITS_H
#define TIM_RECORD_WAITS_H

#include <timemory/context.h>

void *tim_waits_thread(void);
void tim_waits_add(void *thread, const struct timemory_context *parent, const char *label,
                   uint64_t start, uint64_t end);
void tim_waits_add_span(void *thread, const struct timemory_context *parent, const char *label,
                        uint64_t start, uint64_t end);

#endif
