/* `timemory ert`, also called timemory-ert: measures the roofs of this machine. */
#include "ert/ert.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/subcommand.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define PROGRAM "timemory-ert"
#define MOST_THREAD_COUNTS 64
#define SEPARATORS ", "

struct thread_counts {
    unsigned items[MOST_THREAD_COUNTS];
    size_t count;
};

struct command {
    struct tim_ert_request request;
    struct thread_counts threads, cpu_threads;
    double iterations;
    const char *output;
    bool has_types, wants_cpu, wants_gpu, has_gpu_option;
};

static void print_help(void)
{
    fputs("Usage: timemory ert [OPTION...]\n"
          "\n"
          "Measures the peak FLOP rates, and the bandwidth of each cache and of memory.\n"
          "A list is separated by spaces or commas.\n"
          "\n"
          "Options:\n"
          "  -t, --num-threads N...   Thread counts; the default is 1 and all cores\n"
          "  -o, --output NAME        Write timemory-ert-output/NAME.json; the default is\n"
          "                           ert_results. With a '/' it is a path; - is stdout\n"
          "  -n, --num-iter N         Measure N times, and keep the highest peaks\n"
          "  --time SECONDS           For the peaks of each thread count; the default is 5\n"
          "  --kernel NAME            Use only avx512, avx2, sse2, neon or plain\n"
          "  --no-sweep               Only the peaks, without the sweep of working sets\n"
          "  --cpu                    Measure the processors, which is the default\n"
          "  --cpu-types TYPE...      fp32, fp64; the default is both\n"
          "  --cpu-num-threads N...   Overrides --num-threads\n"
          "  --cpu-min-size BYTES     The smallest working set of the sweep\n"
          "  --cpu-max-size KB        The largest working set\n"
          "  --gpu, --num-gpus, --gpu-*  Accepted, but there are no kernels for GPUs\n"
          "  -h, --help               Show this help\n",
          stdout);
}

static bool take_item(struct command *command, int option, const char *item)
{
    if (option == 'y') {
        int type = tim_choose("type", item, tim_ert_type_names, TIM_ERT_TYPES);
        for (int i = 0; i < TIM_ERT_TYPES; i++)
            command->request.skips_type[i] =
                i != type && (!command->has_types || command->request.skips_type[i]);
        command->has_types = true;
        return type >= 0;
    }
    struct thread_counts *counts = option == 't' ? &command->threads : &command->cpu_threads;
    double threads;
    if (!tim_read_number(item, TIM_WHOLE_NUMBER, 1, 1e6, &threads))
        return false;
    if (counts->count == MOST_THREAD_COUNTS) {
        tim_inform("at most %d thread counts can be measured at once", MOST_THREAD_COUNTS);
        return false;
    }
    counts->items[counts->count++] = (unsigned) threads;
    return true;
}

static bool take_list(struct command *command, int option, char *list)
{
    if (!list[strspn(list, SEPARATORS)])
        return take_item(command, option, list);
    for (char *item; (item = strsep(&list, SEPARATORS));) {
        if (*item && !take_item(command, option, item))
            return false;
    }
    return true;
}

/* In 3.3 a switch may be followed by a value. */
static bool take_switch(const char *value, bool *is_on)
{
    static const char *const values[] = { "off", "on", "false", "true", "no", "yes", "0", "1" };

    int chosen = value ? tim_choose("value", value, values, TIM_COUNT_OF(values)) : 1;
    *is_on = chosen % 2 == 1;
    return chosen >= 0;
}

static bool take_size(const char *text, uint64_t unit, uint64_t *bytes)
{
    double number;
    if (!tim_read_number(text, TIM_WHOLE_NUMBER, 0, 1e15, &number))
        return false;
    *bytes = (uint64_t) number * unit;
    return true;
}

static bool take_option(struct command *command, int option, char *value)
{
    struct tim_ert_request *request = &command->request;
    switch (option) {
    case 't':
    case 'T':
    case 'y':
        return take_list(command, option, value);
    case 'n':
        return tim_read_number(value, TIM_WHOLE_NUMBER, 1, 1e4, &command->iterations);
    case 'o':
        command->output = value;
        if (!*value)
            tim_inform("the name of the output is empty");
        return *value;
    case 's':
        return tim_read_seconds(value, 0.001, &request->seconds);
    case 'k':
        request->kernel = value;
        return true;
    case 'S':
        request->sweeps = false;
        return true;
    case 'm':
        return take_size(value, 1, &request->least_bytes);
    case 'M':
        return take_size(value, 1024, &request->most_bytes);
    case 'c':
        return take_switch(value, &command->wants_cpu);
    case 'g':
        return take_switch(value, &command->wants_gpu);
    case 'G':
        return command->has_gpu_option = true;
    default:
        return false;
    }
}

static bool can_be_measured(const struct command *command, bool names_cpu)
{
    const struct tim_ert_request *request = &command->request;
    if (command->wants_gpu && !(names_cpu && command->wants_cpu)) {
        tim_inform("cannot measure a GPU: this version has kernels only for processors");
        return false;
    }
    if (!command->wants_cpu) {
        tim_inform("there is nothing to measure without the processors");
        return false;
    }
    if (request->most_bytes && request->least_bytes > request->most_bytes) {
        tim_inform("the smallest working set is above the largest; --cpu-min-size is in bytes, "
                   "and --cpu-max-size in KB");
        return false;
    }
    if (command->wants_gpu || command->has_gpu_option)
        tim_inform("the GPU options are ignored: this version has kernels only for processors");
    return true;
}

/* Counts that come to the same are measured once. */
static struct thread_counts choose_thread_counts(const struct command *command)
{
    struct thread_counts asked =
        command->cpu_threads.count ? command->cpu_threads : command->threads;
    if (!asked.count)
        asked = command->request.threads ? (struct thread_counts){ { command->request.threads }, 1 }
                                         : (struct thread_counts){ { 1, 0 }, 2 };
    struct thread_counts chosen = { 0 };
    for (size_t i = 0; i < asked.count; i++) {
        unsigned threads = tim_ert_cpu_threads(asked.items[i]);
        if (threads < asked.items[i])
            tim_inform("measuring %u instead of %u threads: no more can run at once here", threads,
                       asked.items[i]);
        size_t same = 0;
        while (same < chosen.count && chosen.items[same] != threads)
            same++;
        if (same == chosen.count)
            chosen.items[chosen.count++] = threads;
    }
    return chosen;
}

static bool find_output(const char *name, char path[PATH_MAX])
{
    char folder[PATH_MAX] = PROGRAM "-output";
    const char *dot = strrchr(name, '.');
    const char *suffix = dot && strcmp(dot, ".json") == 0 ? "" : ".json";
    int length = PATH_MAX;
    if (strchr(name, '/') || strcmp(name, "-") == 0)
        length = snprintf(path, PATH_MAX, "%s", name);
    else if (!*tim_setting_text(TIM_SETTING_OUTPUT_PATH) ||
             tim_setting_origin(TIM_SETTING_OUTPUT_PATH) == TIM_FROM_DEFAULT ||
             tim_output_folder(folder) == 0)
        length = snprintf(path, PATH_MAX, "%s/%s%s", folder, name, suffix);
    if (length >= PATH_MAX)
        tim_inform("the path of the output is too long");
    return length < PATH_MAX;
}

static bool print_summary(const struct tim_ert_peaks *peaks)
{
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return false;
    tim_ert_write_summary(&output.emitter, peaks);
    tim_emit_char(&output.emitter, '\n');
    return tim_output_close(&output, 0);
}

static bool write_results(const char *path, const struct tim_ert_result *results, size_t count)
{
    struct tim_output output;
    if (!tim_output_open(&output, path))
        return false;
    tim_ert_write_json(&output.emitter, results, count);
    return tim_output_close(&output, 0);
}

static bool measure(struct command *command, const char *path)
{
    struct thread_counts counts = choose_thread_counts(command);
    struct tim_ert_result results[MOST_THREAD_COUNTS] = { 0 };
    bool is_done = true, has_summary = strcmp(path, "-") != 0;
    for (size_t i = 0; is_done && i < counts.count; i++) {
        command->request.threads = counts.items[i];
        for (int iteration = 0; is_done && iteration < (int) command->iterations; iteration++)
            is_done = tim_ert_measure(&command->request, &results[i]);
        is_done = is_done && (!has_summary || print_summary(&results[i].peaks));
    }
    is_done = is_done && write_results(path, results, counts.count);
    if (is_done && has_summary)
        tim_inform("wrote %s", path);
    for (size_t i = 0; i < counts.count; i++)
        tim_ert_result_free(&results[i]);
    return is_done;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        { "num-threads", required_argument, NULL, 't' },
        { "output", required_argument, NULL, 'o' },
        { "num-iter", required_argument, NULL, 'n' },
        { "time", required_argument, NULL, 's' },
        { "kernel", required_argument, NULL, 'k' },
        { "no-sweep", no_argument, NULL, 'S' },
        { "cpu", optional_argument, NULL, 'c' },
        { "cpu-types", required_argument, NULL, 'y' },
        { "cpu-num-threads", required_argument, NULL, 'T' },
        { "cpu-min-size", required_argument, NULL, 'm' },
        { "cpu-max-size", required_argument, NULL, 'M' },
        { "gpu", optional_argument, NULL, 'g' },
        { "num-gpus", required_argument, NULL, 'G' },
        { "gpu-types", required_argument, NULL, 'G' },
        { "gpu-num-threads", required_argument, NULL, 'G' },
        { "gpu-num-streams", required_argument, NULL, 'G' },
        { "gpu-num-threads-per-block", required_argument, NULL, 'G' },
        { "gpu-min-size", required_argument, NULL, 'G' },
        { "gpu-max-size", required_argument, NULL, 'G' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    struct command command = { .iterations = 1, .output = "ert_results", .wants_cpu = true };
    tim_settings_read_environment();
    if (!tim_ert_request_from_settings(&command.request))
        return TIM_EXIT_TROUBLE;
    command.request.sweeps = true;
    command.request.progress = tim_show_progress;

    const char *name = strcmp(argv[0], PROGRAM) == 0 ? PROGRAM : "timemory ert";
    bool names_cpu = false;
    int open_option = 0; /* the one that a further word belongs to */
    for (int option; (option = tim_next_option(name, argc, argv, "-:t:o:n:h", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return 0;
        }
        if (option == 1 && !open_option) {
            optind--;
            break;
        }
        if (!take_option(&command, option == 1 ? open_option : option, optarg))
            return TIM_EXIT_TROUBLE;
        if (option != 1)
            open_option = strchr("tTyGcg", option) ? option : 0;
        names_cpu |= option == 'c';
    }
    if (optind < argc) {
        tim_inform("unexpected argument '%s'; see '%s --help'", argv[optind], name);
        return TIM_EXIT_TROUBLE;
    }
    if (!can_be_measured(&command, names_cpu))
        return TIM_EXIT_TROUBLE;
    char path[PATH_MAX];
    return find_output(command.output, path) && measure(&command, path) ? 0 : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_ert = {
    .name = "ert",
    .program = PROGRAM,
    .summary = "Measure this machine's peak FLOP rates and bandwidths",
    .run = run,
};
