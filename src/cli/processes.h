/* What /proc says of other processes. */
#ifndef TIM_CLI_PROCESSES_H
#define TIM_CLI_PROCESSES_H

#include <sys/types.h>

#include "profile/profile.h"

struct tim_process_status {
    char state; /* the letter that ps shows; 0 if nothing could be read */
    pid_t parent;
    long threads;
    int64_t user_ns;
    int64_t system_ns;
    int64_t started_boottime_ns;
};

struct tim_process_status tim_process_status(pid_t pid);
/* Its largest resident size so far; 0 if that is not known. */
long tim_process_peak_kb(pid_t pid);

enum tim_liveness {
    TIM_IS_GONE,
    TIM_IS_ELSEWHERE, /* on another host, where we cannot look */
    TIM_IS_ALIVE,
};

enum tim_liveness tim_liveness_of(const struct tim_process *process);
/* Sets `fate` from that, unless it is known to have died. */
void tim_find_fate(struct tim_process *process);

#endif
