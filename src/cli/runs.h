/* The runs in an output folder, for `timemory runs`. */
#ifndef TIM_CLI_RUNS_H
#define TIM_CLI_RUNS_H

#include "cli/processes.h"
#include "report/formats/terminal.h"

struct tim_stored_run {
    const char *folder;
    const char *name;
    int64_t started_ns;
    int64_t ended_ns; /* the last moment at which any of it was seen alive */
    size_t processes;
    size_t unfinished;
    size_t unread; /* files that may be profiles, and may be of a live process */
    enum tim_liveness liveness;
    bool has_outcome;
    struct tim_outcome outcome; /* without one, only its command and its empty label count */
};

struct tim_stored_runs {
    TIM_ARRAY(struct tim_stored_run) runs; /* oldest first */
    struct tim_arena texts;
};

/* `path` is an output folder or its `runs` folder. False after a message. */
bool tim_stored_runs_read(struct tim_stored_runs *stored, const char *path);
void tim_stored_runs_list(const struct tim_terminal *terminal,
                          const struct tim_stored_runs *stored);
void tim_stored_runs_free(struct tim_stored_runs *stored);

/* Removes the files that timemory wrote, and then the folder if it is empty. Returns 0, -ENOTEMPTY
 * if other files stay, or another negative errno value. */
int tim_stored_run_remove(const struct tim_stored_run *run);

#endif
