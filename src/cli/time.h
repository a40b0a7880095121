/* The parts of `timem`. Those that return false have said why. */
#ifndef TIM_CLI_TIME_H
#define TIM_CLI_TIME_H

#include <stdio.h>

#include "base/arena.h"
#include "cli/run.h"
#include "counters/command.h"

#define TIM_TIME_PROGRAM "timem"
#define TIM_TIME_MPI_PROGRAM "timem-mpi"

struct tim_time_options {
    char **command;     /* as typed, ended by NULL */
    const char *output; /* the stem; NULL for no file, empty for the default one */
    const char *shell;
    const char *shell_flags;
    char events[TIM_MOST_EVENTS * TIM_EVENT_NAME_SIZE];
    double sample_freq;
    double sample_delay;
    int buffer_size; /* 0 unless every sample is to be kept */
    int verbose;
    bool use_shell;
    bool use_sample;
    bool use_papi;
    bool network_stats;
    bool quiet;
    bool debug;
    bool joins_ranks; /* it is timem-mpi */
    bool shows_each_rank;
    bool chooses_signals;
    sigset_t withheld_signals; /* if it does */
};

/* In nanoseconds, bytes and counts. */
enum tim_time_reading {
    TIM_TIME_WALL,
    TIM_TIME_USER,
    TIM_TIME_SYSTEM,
    TIM_TIME_CPU,
    TIM_TIME_PEAK_RSS,
    TIM_TIME_PAGE_RSS,
    TIM_TIME_VIRTUAL_MEMORY,
    TIM_TIME_MAJOR_FAULTS,
    TIM_TIME_MINOR_FAULTS,
    TIM_TIME_PRIORITY_SWITCHES,
    TIM_TIME_VOLUNTARY_SWITCHES,
    TIM_TIME_READ_CHAR,
    TIM_TIME_READ_BYTES,
    TIM_TIME_WRITTEN_CHAR,
    TIM_TIME_WRITTEN_BYTES,
    TIM_TIME_NETWORK, /* the first of network_stats's eight readings */
    TIM_TIME_TREE_PEAK_RSS = TIM_TIME_NETWORK + 8,
    TIM_TIME_TREE_RSS,
    TIM_TIME_TREE_CPU,
    TIM_TIME_READINGS
};

/* What could not be read, or was not asked for. It is left out of the reports. */
#define TIM_TIME_UNKNOWN (-1)

struct tim_time_sample {
    int64_t epoch_ns;
    int64_t of[TIM_TIME_READINGS];
};

/* All zero is empty. */
struct tim_time_history {
    TIM_ARRAY(struct tim_time_sample) merged;
    unsigned halvings; /* an entry of `merged` stands for 2 to this power samples */
    uint64_t count;    /* of all samples */
    FILE *spool;       /* has every sample; may be NULL */
    char *spool_buffer;
};

struct tim_time_events {
    struct tim_event_total *items;
    size_t count;
};

/* What one launch of the command gave. A report has one of these for each rank. */
struct tim_time_result {
    struct tim_time_sample totals;
    struct tim_time_events events;
    struct tim_time_history history;
};

/* time.c */
int tim_time_main(int argc, char **argv);

/* time_options.c: the TIMEM_ variables and the command line. Returns -1 to go on, or a status. */
int tim_time_read_options(struct tim_time_options *options, int argc, char **argv);

/* time_shell.c */
enum tim_time_route {
    TIM_TIME_DIRECT,
    TIM_TIME_SHELL_LINE, /* the words make a line of the shell's language */
    TIM_TIME_SHELL_NAME, /* no program has the name, but a built-in or a function may */
};
enum tim_time_route tim_time_route_of(const struct tim_time_options *options);
/* The shell and its arguments, in `arena`; NULL without memory. */
char **tim_time_shell_arguments(const struct tim_time_options *options, enum tim_time_route route,
                                struct tim_arena *arena);

/* time_watch.c. The first is called before tim_run_start, the second instead of tim_run_wait. */
void tim_time_prepare(const struct tim_time_options *options);
void tim_time_watch(const struct tim_time_options *options, struct tim_run *run,
                    struct tim_time_result *result);

/* time_events.c. The first is called before tim_run_start. A sum has room for TIM_MOST_EVENTS. */
void tim_time_events_prepare(const struct tim_time_options *options, struct tim_run *run);
void tim_time_events_read(struct tim_time_events *events);
void tim_time_events_add(struct tim_time_events *sum, const struct tim_time_events *rank);

/* time_history.c. With a spool beside `path`, all samples are kept, `buffered` of them in memory.
 */
void tim_time_history_spool(struct tim_time_history *history, const char *path, size_t buffered);
void tim_time_history_add(struct tim_time_history *history, const struct tim_time_sample *sample);
/* Start with *cursor = 0. */
bool tim_time_history_next(struct tim_time_history *history, size_t *cursor,
                           struct tim_time_sample *sample);
void tim_time_history_free(struct tim_time_history *history);

/* time_ranks.c: timem-mpi. The ranks meet in a folder, so the command is free to use MPI itself. */
void tim_time_ranks_begin(void);
/* Leaves this rank's result. Rank 0 instead waits for the others, and gets all, its own first; a
 * rank that left none has no readings. Returns how many there are, or 0. Free with `end`. */
size_t tim_time_ranks_gather(struct tim_time_result *own, struct tim_time_result **all);
void tim_time_ranks_print(const char *title, const struct tim_time_result *all, size_t count,
                          bool each);
void tim_time_ranks_end(struct tim_time_result *all, size_t count);

/* time_report.c */
void tim_time_print(const char *title, const char *remark, const struct tim_time_result *result);

/* time_json.c */
bool tim_time_write_json(const char *path, const struct tim_time_options *options,
                         struct tim_time_result *ranks, size_t rank_count);

#endif
