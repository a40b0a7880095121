/* A region as another tool sees it. Regions end in any order and on any thread, or never; ranges
 * end as the tool's `order` demands, and at the latest with their thread. */
#ifndef TIM_COMMON_RANGE_H
#define TIM_COMMON_RANGE_H

#include "common/tool.h"

struct tim_range;

struct tim_range_kind {
    struct tim_tool *tool;
    /* A nested range is ended and begun again when one that lies around it ends first. */
    void (*begin)(struct tim_range *range);
    void (*end)(struct tim_range *range);
    /* Those of one text that overlap on a thread make one range. Only for TIM_PER_THREAD. */
    bool joins_equals;
};

struct tim_range {
    const struct tim_range_kind *kind;
    uint64_t number; /* the kind's own */
    struct tim_range *earlier, *later;
    bool is_begun;
    bool is_over;
    unsigned holders; /* its thread's list, and whoever opened it */
    char text[];
};

/* NULL if nothing is forwarded. */
struct tim_range *tim_range_open(const struct tim_range_kind *kind, const char *text,
                                 uint64_t number);
/* `*place` may be NULL, and is afterwards. */
void tim_range_close(struct tim_range **place);
void tim_ranges_end_thread(void);

/* Hooks for a component whose state is a range, and whose `data` is the kind. */
void tim_range_start(struct timemory_instance *self);
void tim_range_stop(struct timemory_instance *self);

/* clang-format off */
#define TIM_RANGE_HOOKS(start) \
    .state_size = sizeof(struct tim_range *), \
    .operations = { [TIMEMORY_START] = (start), [TIMEMORY_STOP] = tim_range_stop }
#define TIM_FORWARDS_LABEL(kind) TIM_RANGE_HOOKS(tim_range_start), .data = (void *) &(kind)
/* clang-format on */

#endif
