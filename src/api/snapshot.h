/* The entries `snapshot` and `render` of timemory/unstable.h. A snapshot is a row of packed images,
 * as in profile/piece.h. */
#ifndef TIM_API_SNAPSHOT_H
#define TIM_API_SNAPSHOT_H

#include <timemory/unstable.h>

int tim_snapshot_take(bool all_ranks, timemory_sink sink, void *context);
int tim_snapshot_render(const void *snapshot, size_t size, enum timemory_rendering rendering,
                        const char *components, timemory_sink sink, void *context);

#endif
