/* The parts of `timemory run`. Those that return false have said why. */
#ifndef TIM_CLI_RUN_H
#define TIM_CLI_RUN_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "profile/profile.h"

/* As in a shell. */
#define TIM_EXIT_NOT_EXECUTABLE 126
#define TIM_EXIT_NOT_FOUND 127

struct tim_run {
    char **arguments;   /* the program and its own, ended by NULL */
    const char *output; /* of -o; may be NULL */
    const char *label;
    int64_t delay_ns;
    bool profiles_python;
    bool follows_nvtx;
    bool counts_events;
    pid_t target; /* of --pid; 0 without it */
    /* These act on us, and the program may then outlive us. NULL passes every signal on. */
    const sigset_t *withheld_signals;
    /* Called while the child waits to execute the program; what it opens stays open. May be NULL.
     */
    void (*before_exec)(pid_t child);

    const char *id;
    char output_folder[PATH_MAX]; /* these three are absolute */
    char folder[PATH_MAX];
    char notes[PATH_MAX];
    bool writes_files;
    int new_folders; /* how many levels were made, from `notes` up */

    pid_t pid;
    int64_t started_ns;
    int64_t started_monotonic_ns;
    int64_t started_boottime_ns;
    bool is_doomed; /* it was sent SIGTERM, which SIGKILL tends to follow */
    bool has_ended;
    int status;                     /* as wait gives it */
    enum tim_ending attached_until; /* with a target, in place of the status */
    int64_t elapsed_ns;
    struct rusage usage;
};

/* run.c: all of the subcommand. */
int tim_run_command(int argc, char **argv);

/* run_options.c. Returns -1 to go on, or an exit status. */
int tim_run_read_options(struct tim_run *run, int argc, char **argv);

/* run_tools.c: what the options for other systems do, beyond setting their variable. */
bool tim_run_tell_old_kokkos(struct tim_run *run, const char *tool);
bool tim_run_tell_python(struct tim_run *run, const char *value);
bool tim_run_tell_cuda(struct tim_run *run, const char *value);
bool tim_run_tell_nvtx(struct tim_run *run, const char *value);

/* run_environment.c: makes the folders, and sets what the program is to inherit. */
bool tim_run_prepare_environment(struct tim_run *run);
/* The absolute path of libtimemory.so. */
bool tim_run_find_library(char library[PATH_MAX]);
/* Puts a library into LD_PRELOAD. */
bool tim_run_preload(char library[PATH_MAX], bool in_front);
/* Removes those that it made, if the program never started. */
void tim_run_remove_folders(const struct tim_run *run);
bool tim_run_set_variable(const char *name, const char *value);
/* Puts `value` before or after what the variable holds. */
bool tim_run_extend_variable(const char *name, const char *value, char separator, bool in_front);

/* run_program.c. Like execvp, except that a binary is never taken for a shell script. */
void tim_run_execute(char **arguments);
/* Whether that would find a file to try, and which. */
bool tim_run_finds(const char *program, char path[PATH_MAX]);
/* Why the program could not be started, and why the library cannot get into it: true if so. */
void tim_run_explain_failure(const char *program, int error);
bool tim_run_explain_obstacle(const char *program);
/* Such a program would not even start with our library preloaded. */
bool tim_run_has_other_libc(const char *program);

/* run_child.c. Starting returns 0, or an errno value if there is no child. From then on signals are
 * blocked, and this process has no descriptor but stderr. */
int tim_run_start(struct tim_run *run);
/* Puts /dev/null in the place of those that are closed, for this process alone. */
void tim_run_fill_standard_streams(void);
/* The steps of waiting for it. The witness is our other child; 0 if none. */
void tim_run_pass_on(const struct tim_run *run, const siginfo_t *info);
void tim_run_stop_likewise(int number);
pid_t tim_run_witness(void);
void tim_run_end_witness(void);
/* Dies by the signal that ended the program, or returns its exit status. */
int tim_run_end_likewise(const struct tim_run *run);

/* run_attach.c: --pid. Returns the command's exit status. */
int tim_run_attach(struct tim_run *run);

/* run_target.c. Inspecting fills in `arguments` and `pid`. */
bool tim_run_take_pid(struct tim_run *run, const char *text);
bool tim_run_inspect_target(struct tim_run *run);
void tim_run_refuse_target(const struct tim_run *run, const char *reason);
const char *tim_run_explain_ptrace(int error);

/* run_wait.c */
void tim_run_wait(struct tim_run *run);

/* run_outcome.c */
struct tim_outcome tim_run_outcome(const struct tim_run *run);
void tim_run_write_outcome(const struct tim_run *run);

/* run_files.c */
/* The name that an earlier copy of this profile has in the run's folder, else the first free. */
int tim_run_choose_name(char path[PATH_MAX], const struct tim_run *run, const char *prefix,
                        const struct tim_process *process);
/* The 3.3 files, of all the processes together. */
void tim_run_write_views(const struct tim_run *run, const struct tim_profile *profile);
/* Brings home and compacts the profiles of processes that could not do it themselves. */
void tim_run_collect_profiles(const struct tim_run *run);

/* Renews the checkpoints of the processes that are still alive. */
void tim_run_renew_checkpoints(const struct tim_run *run);

/* run_summary.c. This also removes the notes. */
void tim_run_summarize(const struct tim_run *run);

#endif
