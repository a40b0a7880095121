/* A file under /proc/<TARGET_PID>, kept open and read afresh for every reading. Any thread may read
 * one, also from a signal handler. */
#ifndef TIM_COMPONENTS_PROC_FILE_H
#define TIM_COMPONENTS_PROC_FILE_H

#include "os/file.h"
#include "os/lock.h"

struct tim_proc_file {
    const char *name; /* below the process's folder */
    /* Takes lines until it has its readings. Returns 0 or a negative errno value. It runs under the
     * file's lock, and so must not take tim_lock. */
    int (*parse)(struct tim_proc_file *file, int64_t *readings);
    char (*text)[2048]; /* not on the host's stack, which may be small */

    /* The rest starts as zero. */
    struct tim_mutex mutex;
    struct tim_kept_file kept;
    uint32_t epoch; /* of the process that opened it */
    int64_t pid;    /* whose it is; 0 for that process's own */
    int error;      /* why the lines ended early */
    size_t offset;
    size_t taken; /* of `text` */
    size_t filled;
};

/* A component's `read`. A failure is explained in one warning. */
int tim_proc_read(struct tim_proc_file *file, int64_t *readings);
/* A component's `unavailable`. */
const char *tim_proc_unavailable(struct tim_proc_file *file);

/* For `parse`: the next line, valid until the next call, or NULL. */
const char *tim_proc_next_line(struct tim_proc_file *file);
/* Whether `text` starts with `count` numbers, each after any spaces. */
bool tim_proc_numbers(const char *text, int64_t *numbers, size_t count);

#endif
