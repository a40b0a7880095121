/* The processes that timem's command has started, found and measured through /proc. */
#ifndef TIM_CLI_TIME_TREE_H
#define TIM_CLI_TIME_TREE_H

#include "cli/time_task.h"

/* Set `command`, and leave the rest zero. */
struct tim_time_tree {
    pid_t command;
    int64_t command_started_ticks;
    TIM_ARRAY(struct tim_task) tasks, earlier; /* every process of the machine, by pid */

    int64_t ended_orphans_cpu_ns;
    int64_t largest_process; /* the highest peak that the kernel has seen in one */
    int64_t resident;        /* of all together, at the last look */
    int64_t peak;            /* of `resident` */

    struct {
        uint64_t signature; /* of the tree as it was weighed */
        int64_t highest_sum;
        int64_t next_ns;
        int64_t cost_ns; /* of all so far */
    } weighing;
};

/* A look may cost a twentieth of the time until the next. */
#define TIM_TIME_REST_FACTOR 20

static inline int64_t tim_timeval_ns(struct timeval time)
{
    return ((int64_t) time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

/* Adds the times, faults and switches so far to `sample`, and updates the tree's memory. Unless
 * `widely`, it looks at the command's own process alone, which is much cheaper. */
void tim_time_tree_look(struct tim_time_tree *tree, bool widely, struct tim_time_sample *sample);
/* To call before the command is reaped. */
void tim_time_tree_note_start(struct tim_time_tree *tree);
/* Waits for a child of ours, other than the command, that has ended. */
void tim_time_tree_reap(struct tim_time_tree *tree, pid_t pid);
void tim_time_tree_free(struct tim_time_tree *tree);

#endif
