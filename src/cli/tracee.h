/* The threads of another process, held with ptrace for as short a time as possible. x86-64 only. */
#ifndef TIM_CLI_TRACEE_H
#define TIM_CLI_TRACEE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

#include "base/arena.h"

/* What the kernel leaves in rax of a system call that it will restart. */
#define TIM_RESTART_ALWAYS (-512)
#define TIM_RESTART_UNLESS_HANDLED (-514)
#define TIM_RESTART_FROM_BLOCK (-516)
#define TIM_SYSCALL_SIZE 2

struct tim_tracee {
    pid_t pid;
    int memory;
    uintptr_t signal_return; /* where libc's signal handlers return to */
};

typedef TIM_ARRAY(pid_t) tim_thread_ids;

bool tim_tracee_read(const struct tim_tracee *tracee, uintptr_t from, void *to, size_t size);
bool tim_tracee_write(const struct tim_tracee *tracee, uintptr_t to, const void *from, size_t size);
/* Replaces the list with the threads that have not ended. */
bool tim_tracee_threads(const struct tim_tracee *tracee, tim_thread_ids *threads);

/* Returns 0 or a negative errno value: -ESRCH if the thread has ended. */
int tim_tracee_hold(pid_t thread, struct user_regs_struct *registers);
void tim_tracee_release(pid_t thread);
/* Releases the threads that stopped only after tim_tracee_hold had given up on them. */
void tim_tracee_release_latecomers(void);
/* The status of the thread's next stop, or a negative errno value. */
int tim_tracee_wait(pid_t thread);
/* Brings a traced thread, stopped or not, to a stop from which its system call can be restarted. */
int tim_tracee_interrupt(pid_t thread);

bool tim_tracee_is_blocked(const struct user_regs_struct *registers);
/* Where a held thread's signal handlers may return to; returns how many. Some may be stale. */
size_t tim_tracee_interrupted_places(const struct tim_tracee *tracee, uintptr_t stack,
                                     uintptr_t *places, size_t most);

#endif
