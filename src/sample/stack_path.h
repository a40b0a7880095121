/* A sampled stack as a path of labels, and the components that it is charged to. */
#ifndef TIM_SAMPLE_STACK_PATH_H
#define TIM_SAMPLE_STACK_PATH_H

#include "record/charge.h"
#include "sample/unwind.h"

#define TIM_MOST_FRAMES 256

/* For a function that only stands between the program's own. Stacks leave it out. */
#define TIM_TRAMPOLINE __attribute__((section("tim_trampolines")))

/* Rows that stand where no stack can. */
enum tim_remark {
    TIM_REMARK_DEEP,
    TIM_REMARK_INCOMPLETE,
    TIM_REMARK_UNSAMPLED,
    TIM_REMARK_OWN_CODE,
    TIM_REMARK_COUNT
};

struct tim_stack_path {
    struct tim_label **outermost;
    size_t length;
    struct tim_label *room[1 + TIM_MOST_FRAMES];
};

extern TIM_HIDDEN struct tim_label *tim_remarks[TIM_REMARK_COUNT];
extern TIM_HIDDEN struct tim_charger tim_cpu_charger;
extern TIM_HIDDEN struct tim_charger tim_wall_charger;
/* This thread's stacks leave out the frame that this returns to, and those inside it. */
extern TIM_HIDDEN TIM_THREAD_LOCAL uintptr_t tim_stack_path_hidden_return;

/* False without memory. */
bool tim_stack_paths_prepare(void);
/* The path is never empty. Safe in a signal handler. */
void tim_stack_path_walk(struct tim_stack_path *path, struct tim_unwinder *unwinder);

/* `row` may be NULL. */
static inline void tim_charge_time(struct tim_thread *self, struct tim_node *row, int64_t ns)
{
    if (row)
        tim_charge_lap(self, row, &(union timemory_number){ .integer = ns });
}

#endif
