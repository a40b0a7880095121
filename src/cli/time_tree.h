/* The processes that timem's command has started, found and measured through /proc. */
#ifndef TIM_CLI_TIME_TREE_H
#define TIM_CLI_TIME_TREE_H

#include "cli/time.h"

enum tim_kinship {
    TIM_KIN_UNDECIDED,
    TIM_KIN_STRANGER,
    TIM_KIN_DESCENDANT, /* or the command itself */
    TIM_KIN_ADOPTED,    /* an orphan that came to us, or its descendant */
};

/* What /proc/<pid>/stat says; times are in nanoseconds, and include waited-for children. */
struct tim_task {
    pid_t pid;
    pid_t parent;
    pid_t memory_id; /* a thread that has the memory: the first one may have ended */
    bool never_executed;
    int64_t started_ticks;
    int64_t user_ns;
    int64_t system_ns;
    int64_t minor_faults;
    int64_t major_faults;

    ino_t inode; /* of its folder: another process with the same pid has another */
    enum tim_kinship kinship;
    int64_t mapped; /* these two from statm, in bytes */
    int64_t resident;
    int64_t own_share; /* of the last weighing: anonymous memory, and the rest */
    int64_t other_share;
};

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

/* The number after `key` at the start of a line, or TIM_TIME_UNKNOWN. Include the colon. */
int64_t tim_proc_field(const char *text, const char *key);
/* Returns the length, or a negative errno value. */
ssize_t tim_proc_text(pid_t pid, const char *name, char *text, size_t size);
/* Fills in what stat and statm say of task->pid. False if it has gone. */
bool tim_task_read(struct tim_task *task);

/* Adds the times, faults and switches so far to `sample`, and updates the tree's memory. Unless
 * `widely`, it looks at the command's own process alone, which is much cheaper. */
void tim_time_tree_look(struct tim_time_tree *tree, bool widely, struct tim_time_sample *sample);
/* To call before the command is reaped. */
void tim_time_tree_note_start(struct tim_time_tree *tree);
/* Waits for a child of ours, other than the command, that has ended. */
void tim_time_tree_reap(struct tim_time_tree *tree, pid_t pid);
void tim_time_tree_free(struct tim_time_tree *tree);

#endif
