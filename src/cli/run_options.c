/* The options of `timemory run`, most of which become variables for the program. */
#include "cli/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/subcommand.h"
#include "components/registry.h"
#include "os/file.h"
#include "settings/describe.h"
#include "settings/parse.h"
#include "settings/settings.h"

#define LONGEST_LABEL 1024
#define KOKKOS_TOOL "libtimemory.so.3.3" /* the loader knows the preloaded library by this name */
#define FIRST_ROW_CODE 256               /* what getopt returns for row 0, if that has no letter */

static bool take_output(struct tim_run *run, const char *value)
{
    struct stat status;
    const char *ending = strrchr(value, '.');
    if (stat(value, &status) == 0 ? S_ISREG(status.st_mode)
                                  : ending && strcmp(ending, ".inst") == 0)
        tim_inform("-o names the output folder here; 'timemory-run -o' writes a launcher");
    run->output = value;
    return true;
}

static bool take_label(struct tim_run *run, const char *value)
{
    run->label = value;
    if (strlen(value) > LONGEST_LABEL)
        tim_inform("a label may have %d bytes at most", LONGEST_LABEL);
    return strlen(value) <= LONGEST_LABEL;
}

static bool check_components(struct tim_run *run, const char *list)
{
    (void) run;
    if (*tim_setting_text(TIM_SETTING_PLUGINS))
        return true; /* only the program will know the names */
    char first[PATH_MAX], found[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int) strcspn(list, " "), list);
    bool known = true;
    for (struct tim_word name; tim_word_next(&list, &name);)
        known &= tim_component_number(name) != TIM_UNKNOWN_COMPONENT ||
                 strncasecmp(name.text, "none", (size_t) TIM_MAX(name.length, 4)) == 0;
    if (!known && (strchr(first, '/') || tim_run_finds(first, found)))
        tim_inform("-c names components here; it is 'timemory-run -c' that takes a command");
    return known;
}

static bool take_events(struct tim_run *run, const char *list)
{
    (void) list;
    return run->counts_events = true;
}

/* After all options, since -c may follow -e. */
static bool add_counters_to_components(void)
{
    const char *chosen[] = { getenv("TIMEMORY_COMPONENTS"),
                             tim_setting_text(TIM_SETTING_COMPONENTS),
                             tim_setting_text(TIM_SETTING_GLOBAL_COMPONENTS), "wall_clock" };
    size_t i = 0;
    while (!chosen[i] || !*chosen[i])
        i++;
    return tim_run_set_variable("TIMEMORY_COMPONENTS", chosen[i]) &&
           tim_run_extend_variable("TIMEMORY_COMPONENTS", "perf_event", ',', false);
}

static bool take_delay(struct tim_run *run, const char *text)
{
    double seconds;
    if (!tim_read_seconds(text, 0, &seconds))
        return false;
    run->delay_ns = (int64_t) (seconds * 1e9);
    return true;
}

static bool check_interval(struct tim_run *run, const char *text)
{
    (void) run;
    double seconds;
    return tim_read_seconds(text, 0.01, &seconds);
}

static bool check_budget(struct tim_run *run, const char *text)
{
    (void) run;
    double percent;
    if (tim_parse_percent(text, &percent))
        return true;
    tim_inform("the budget '%s' is " TIM_NO_PERCENT, text);
    return false;
}

static bool check_rate(struct tim_run *run, const char *text)
{
    (void) run;
    long highest = (long) tim_setting_describe(TIM_SETTING_SAMPLE)->highest;
    long rate = text[strspn(text, "0123456789")] ? 0 : strtol(text, NULL, 10);
    if (rate < 1 || rate > highest)
        tim_inform("'%s' is not a number of samples a second from 1 to %ld", text, highest);
    return rate >= 1 && rate <= highest;
}

static bool check_regex(struct tim_run *run, const char *text)
{
    (void) run;
    return tim_check_regex(text);
}

static bool imply_functions(struct tim_run *run, const char *value)
{
    (void) run, (void) value;
    const char *chosen = getenv("TIMEMORY_FUNCTIONS");
    return (chosen && *chosen) || *tim_setting_text(TIM_SETTING_FUNCTIONS) ||
           tim_run_set_variable("TIMEMORY_FUNCTIONS", ".");
}

static bool refine_functions(struct tim_run *run, const char *regex)
{
    return check_regex(run, regex) && imply_functions(run, regex);
}

/* An option that stands for a setting needs nothing but its row. */
static const struct row {
    const char *name;
    char letter;
    const char *value_name; /* NULL for an option that takes none */
    const char *variable;
    const char *implied; /* the value where none is given; with `value_name`, that is optional */
    bool accumulates;    /* repeated, it makes a list */
    bool (*take)(struct tim_run *run, const char *value); /* false after a message */
    const char *help;
} rows[] = {
    { "output", 'o', "DIR", .take = take_output,
      .help = "The output folder; the default is timemory-<program>-output" },
    { "components", 'c', "LIST", "TIMEMORY_COMPONENTS", .accumulates = true,
      .take = check_components, .help = "What regions measure; the default is wall_clock" },
    { "events", 'e', "LIST", "TIMEMORY_PERF_EVENTS", .accumulates = true, .take = take_events,
      .help = "Also count these events, by perf's names; see 'timemory avail -H'" },
    { "pid", 'p', "PID", .take = tim_run_take_pid,
      .help = "Attach to this running process of yours, until interrupted" },
    { "label", 0, "TEXT", .take = take_label, .help = "A name for this run" },
    { "delay", 0, "SECONDS", .take = take_delay,
      .help = "Leave out the regions that begin earlier than this" },
    { "interval", 0, "SECONDS", "TIMEMORY_INTERVAL", .take = check_interval,
      .help = "Also keep statistics for each interval of this length" },
    { "trace", 0, NULL, "TIMEMORY_TRACE", "on",
      .help = "Also keep a timeline of each thread's latest laps" },
    { "wrap", 0, "F,G", "TIMEMORY_WRAP", .accumulates = true,
      .help = "Measure calls to these library functions; * and ? are wildcards" },
    { "budget", 0, "PERCENT", "TIMEMORY_BUDGET", .take = check_budget,
      .help = "The overhead allowed for functions; 5 by default, or off" },
    { "functions", 0, "REGEX", "TIMEMORY_FUNCTIONS", ".", .take = check_regex,
      .help = "Measure the executable's functions: all, or those that match" },
    { "exclude", 0, "REGEX", "TIMEMORY_FUNCTIONS_EXCLUDE", .take = refine_functions,
      .help = "Leave out the functions that match" },
    { "libraries", 0, "REGEX", "TIMEMORY_FUNCTIONS_LIBRARIES", .take = refine_functions,
      .help = "Measure the functions of these libraries too" },
    { "list", 0, NULL, "TIMEMORY_FUNCTIONS_LIST", "on", .take = imply_functions,
      .help = "Say which functions were taken, and why others were declined" },
    { "mpi", 0, NULL, "TIMEMORY_MPIP", "on",
      .help = "Measure MPI calls, with their bytes and peers" },
    { "openmp", 0, NULL, "TIMEMORY_OPENMP", "on",
      .help = "Measure OpenMP's parallel regions, tasks and waits" },
    { "kokkos", 0, NULL, "KOKKOS_TOOLS_LIBS", KOKKOS_TOOL, .take = tim_run_tell_old_kokkos,
      .help = "Measure Kokkos's kernels, regions, allocations and copies" },
    { "gpu", 0, NULL, "TIMEMORY_GPU", "on", .take = tim_run_tell_cuda,
      .help = "Measure CUDA's kernels, copies and memsets, and NCCL's calls" },
    { "nvtx", 0, NULL, "TIMEMORY_NVTX", "on", .take = tim_run_tell_nvtx,
      .help = "Turn the program's NVTX ranges into regions" },
    { "python", 0, NULL, NULL, "on", .take = tim_run_tell_python,
      .help = "Measure the calls of Python functions" },
    { "malloc", 0, NULL, "TIMEMORY_MALLOC", "on", .help = "Measure the heap" },
    { "io", 0, NULL, "TIMEMORY_IO", "on", .help = "Measure reading and writing, file by file" },
    { "sample", 0, "HZ", "TIMEMORY_SAMPLE", "1000", .take = check_rate,
      .help = "Sample call stacks by CPU time; the default rate is 1000" },
    { "sample-wall", 0, NULL, "TIMEMORY_SAMPLE_WALL", "on",
      .help = "Sample by elapsed time too, to see where threads are blocked" },
};

#define ROW_COUNT TIM_COUNT_OF(rows)

static int code_of(const struct row *row)
{
    return row->letter ? row->letter : FIRST_ROW_CODE + (int) (row - rows);
}

static void print_help(void)
{
    fputs("Usage: timemory run [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
          "       timemory run [OPTION...] --pid PID\n"
          "\n"
          "Runs a program, which needs no rebuilding, and measures it and all that it starts.\n"
          "Ends with a summary on stderr, and with the program's exit status.\n"
          "\n"
          "Options:\n",
          stdout);
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++) {
        char usage[64];
        int length = row->letter ? snprintf(usage, sizeof usage, "-%c, ", row->letter) : 0;
        snprintf(usage + length, sizeof usage - (size_t) length,
                 !row->value_name ? "--%s"
                 : row->implied   ? "--%s[=%s]"
                                  : "--%s %s",
                 row->name, row->value_name);
        printf("  %-23s%s\n", usage, row->help);
    }
    printf("  %-23s%s\n", "-h, --help", "Show this help");
}

/* An option replaces what the environment said. */
static bool apply(struct tim_run *run, const struct row *row, const char *value, bool is_repeated)
{
    if (!*value) {
        tim_inform("option '--%s' needs a value; see 'timemory run --help'", row->name);
        return false;
    }
    if (row->take && !row->take(run, value))
        return false;
    if (!row->variable)
        return true;
    return row->accumulates && is_repeated
               ? tim_run_extend_variable(row->variable, value, ',', false)
               : tim_run_set_variable(row->variable, value);
}

static int take_options(struct tim_run *run, int argc, char **argv)
{
    struct option options[ROW_COUNT + 2] = { [ROW_COUNT] = { "help", no_argument, NULL, 'h' } };
    char letters[2 * ROW_COUNT + sizeof "+:h"] = "+:h";
    for (size_t i = 0; i < ROW_COUNT; i++) {
        int argument = !rows[i].value_name ? no_argument
                       : rows[i].implied   ? optional_argument
                                           : required_argument;
        options[i] = (struct option){ rows[i].name, argument, NULL, code_of(&rows[i]) };
        size_t used = strlen(letters);
        if (rows[i].letter)
            snprintf(letters + used, sizeof letters - used, "%c%s", rows[i].letter,
                     argument == required_argument ? ":" : "");
    }

    bool seen[ROW_COUNT] = { 0 };
    for (int code; (code = tim_next_option("timemory run", argc, argv, letters, options)) != -1;) {
        if (code == 'h') {
            print_help();
            return 0;
        }
        size_t i = 0;
        while (i < ROW_COUNT && code_of(&rows[i]) != code)
            i++;
        if (i == ROW_COUNT || !apply(run, &rows[i], optarg ? optarg : rows[i].implied, seen[i]))
            return TIM_EXIT_TROUBLE;
        seen[i] = true;
    }
    if ((optind < argc) != (run->target != 0))
        return -1;
    tim_inform(run->target ? "name either a program or --pid"
                           : "name a program, as in 'timemory run -- ./program'");
    return TIM_EXIT_TROUBLE;
}

static bool asks_for_rows(void)
{
    static const char *const variables[] = { "TIMEMORY_WRAP", "TIMEMORY_MALLOC", "TIMEMORY_IO",
                                             "TIMEMORY_SAMPLE", "TIMEMORY_SAMPLE_WALL" };
    for (size_t i = 0; i < TIM_COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return true;
    return false;
}

static bool prepare_to_attach(struct tim_run *run)
{
    if (run->profiles_python || run->follows_nvtx) {
        tim_inform(run->follows_nvtx ? "--nvtx cannot attach; NVTX chooses its tool as it starts"
                                     : "--python cannot attach; it needs to start the interpreter");
        return false;
    }
    if (getenv("TIMEMORY_MPIP") || getenv("TIMEMORY_OPENMP") || getenv("KOKKOS_TOOLS_LIBS"))
        tim_inform("MPI, OpenMP and Kokkos accept a tool only as they start, which may be over");
    return asks_for_rows() || imply_functions(run, "");
}

int tim_run_read_options(struct tim_run *run, int argc, char **argv)
{
    int status = take_options(run, argc, argv);
    if (status >= 0)
        return status;
    if (run->counts_events && !add_counters_to_components())
        return TIM_EXIT_TROUBLE;
    if (run->target)
        return prepare_to_attach(run) ? -1 : TIM_EXIT_TROUBLE;
    run->arguments = argv + optind;
    return -1;
}
