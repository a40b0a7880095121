/* What the calls that are regions cost beyond a marker's laps. It goes into the profile's estimate
 * of our overhead, and to the hook. The inlined path counts nothing: the call that finds the
 * thread's record ids used up is a sample, and stands for the whole batch. */
#ifndef TIM_INTERCEPT_CALL_COST_H
#define TIM_INTERCEPT_CALL_COST_H

#include "intercept/call.h"
#include "record/thread.h"

/* Of a call that has left the inlined path at either end. In ticks. */
struct tim_call_cost {
    uint64_t own;
    uint64_t inlined; /* of each call of its kind that does not */
    uint64_t lap;
    const struct tim_node *node; /* may be NULL */
    bool stands_for_batch;
    bool made_row;
};

/* The thread's state before a region is opened or closed. */
struct tim_cost_mark {
    uint64_t tick;
    uint64_t slow_ticks;
    size_t rows;
    bool has_tree;
    bool ends_batch;
};

/* All but the last need the thread claimed. */
struct tim_cost_mark tim_cost_mark(const struct tim_thread *self);
void tim_cost_note_opening(struct tim_thread *self, struct tim_call *call,
                           const struct tim_cost_mark *mark);
/* `lap` is negative if the call had no node. */
void tim_cost_note_closing(struct tim_thread *self, const struct tim_call *call,
                           const struct tim_cost_mark *mark, const struct tim_node *node,
                           int64_t lap);
/* The calling thread has spent the time since then on preparing functions. */
void tim_cost_note_preparation(uint64_t start);

/* What a pair of compiled hooks costs that return at once; 0 before any call was measured. */
extern TIM_HIDDEN uint64_t tim_idle_hook_ticks;

#endif
