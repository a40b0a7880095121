/* One process, as /proc describes it to timem. */
#ifndef TIM_CLI_TIME_TASK_H
#define TIM_CLI_TIME_TASK_H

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

/* The number after `key` at the start of a line, or TIM_TIME_UNKNOWN. Include the colon. */
int64_t tim_proc_field(const char *text, const char *key);
/* Returns the length, or a negative errno value. */
ssize_t tim_proc_text(pid_t pid, const char *name, char *text, size_t size);
/* Fills in what stat and statm say of task->pid. False if it has gone. */
bool tim_task_read(struct tim_task *task);
/* Its two halves. The first returns the number of threads, or -1; the second reads `memory_id`. */
int64_t tim_task_read_stat(struct tim_task *task);
void tim_task_read_statm(struct tim_task *task);

#endif
