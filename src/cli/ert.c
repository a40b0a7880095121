/* `timemory ert`, also called timemory-ert: measures the roofs of this machine. */
#include "ert/ert.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/spelling.h"
#include "build_options.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/subcommand.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define PROGRAM "timemory-ert"

/* What the command line says of a device. */
struct choice {
    struct tim_ert_request request;
    bool is_named, is_on; /* by --cpu or --gpu */
    bool has_option, has_types;
};

struct command {
    struct choice cpu, gpu;
    struct tim_ert_counts threads, cpu_threads, gpu_threads, streams, block_sizes;
    double iterations, gpus;
    const char *output;
};

enum {
    CPU = 256,
    CPU_TYPES,
    CPU_THREADS,
    CPU_MIN_SIZE,
    CPU_MAX_SIZE,
    KERNEL,
    GPU,
    GPU_TYPES,
    GPU_THREADS,
    GPU_MIN_SIZE,
    GPU_MAX_SIZE,
    GPU_COUNT,
    STREAMS,
    BLOCK_SIZES
};

static void print_help(void)
{
    fputs(
        "Usage: timemory ert [OPTION...]\n"
        "\n"
        "Measures the peak FLOP rates, and the bandwidth of each cache and of memory: of the GPU\n"
        "if there is one, else of the processors. An option for either device selects it.\n"
        "A list is separated by spaces or commas.\n"
        "\n"
        "Options:\n"
        "  -t, --num-threads N...   Thread counts; the default is 1 and all cores\n"
        "  -o, --output NAME        Write timemory-ert-output/NAME.json; the default is\n"
        "                           ert_results. With a '/' it is a path; - is stdout\n"
        "  -n, --num-iter N         Measure N times, and keep the highest peaks\n"
        "  --time SECONDS           For the peaks of each thread count or GPU; the default is 5\n"
        "  --no-sweep               Only the peaks, without the sweep of working sets\n"
        "  --cpu                    Measure the processors\n"
        "  --kernel NAME            Use only avx512, avx2, sse2, neon or plain\n"
        "  --cpu-types TYPE...      fp32, fp64; the default is both\n"
        "  --cpu-num-threads N...   Overrides --num-threads\n"
        "  --cpu-min-size BYTES     The smallest working set of the sweep\n"
        "  --cpu-max-size KB        The largest working set\n"
        "  --gpu                    Measure the GPU\n"
        "  --num-gpus N             Measure the first N in turn; the default is 1\n"
        "  --gpu-types TYPE...      fp16, fp32, fp64; the default is all\n"
        "  --gpu-num-streams N...   The streams that share the work; the default is 1\n"
        "  --gpu-num-threads N...   Multiplies the streams; the default is 1\n"
        "  --gpu-num-threads-per-block N...\n"
        "                           The default is 32, 128, 256, 512 and 1024\n"
        "  --gpu-min-size KB        The smallest working set of the sweep\n"
        "  --gpu-max-size KB        The largest working set\n"
        "  -h, --help               Show this help\n",
        stdout);
}

static bool take_type(struct choice *choice, char *item)
{
    for (char *at = item; *at; at++)
        *at = tim_lower(*at);
    int type = tim_choose("type", item, tim_ert_type_names,
                          choice->request.is_gpu ? TIM_ERT_TYPES : TIM_ERT_CPU_TYPES);
    bool *skips = choice->request.skips_type;
    for (int i = 0; i < TIM_ERT_TYPES; i++)
        skips[i] = i != type && (!choice->has_types || skips[i]);
    choice->has_types = true;
    return type >= 0;
}

static bool take_count(struct tim_ert_counts *counts, const char *what, double most,
                       const char *item)
{
    double number;
    if (!tim_read_number(item, TIM_WHOLE_NUMBER, 1, most, &number))
        return false;
    if (counts->count == TIM_ERT_MOST_COUNTS) {
        tim_inform("at most %d %s can be measured at once", TIM_ERT_MOST_COUNTS, what);
        return false;
    }
    counts->items[counts->count++] = (unsigned) number;
    return true;
}

static bool take_item(struct command *command, int option, char *item)
{
    switch (option) {
    case CPU_TYPES:
        return take_type(&command->cpu, item);
    case GPU_TYPES:
        return take_type(&command->gpu, item);
    case CPU_THREADS:
        return take_count(&command->cpu_threads, "thread counts", 1e6, item);
    case GPU_THREADS:
        return take_count(&command->gpu_threads, "thread counts", 1024, item);
    case STREAMS:
        return take_count(&command->streams, "stream counts", 1024, item);
    case BLOCK_SIZES:
        return take_count(&command->block_sizes, "block sizes", 1024, item);
    default:
        return take_count(&command->threads, "thread counts", 1e6, item);
    }
}

static bool is_list(int option)
{
    return option == 't' || option == CPU_TYPES || option == CPU_THREADS || option == GPU_TYPES ||
           option == GPU_THREADS || option == STREAMS || option == BLOCK_SIZES;
}

static bool take_list(struct command *command, int option, char *list)
{
    const char *rest = list;
    for (struct tim_word word; tim_word_next(&rest, &word);) {
        char item[NAME_MAX + 1];
        snprintf(item, sizeof item, "%.*s", word.length, word.text);
        if (!take_item(command, option, item))
            return false;
        list = NULL;
    }
    return !list || take_item(command, option, list);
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
    struct choice *choice = option >= GPU ? &command->gpu : &command->cpu;
    struct tim_ert_request *request = &choice->request;
    choice->has_option |= option > CPU && option != GPU;
    switch (option) {
    case 'n':
        return tim_read_number(value, TIM_WHOLE_NUMBER, 1, 1e4, &command->iterations);
    case 'o':
        command->output = value;
        if (!*value)
            tim_inform("the name of the output is empty");
        return *value;
    case 's':
        return tim_read_seconds(value, 0.001, &request->seconds);
    case 'S':
        request->sweeps = false;
        return true;
    case KERNEL:
        request->kernel = value;
        return true;
    case CPU_MIN_SIZE:
        return take_size(value, 1, &request->least_bytes);
    case GPU_MIN_SIZE:
        return take_size(value, 1024, &request->least_bytes);
    case CPU_MAX_SIZE:
    case GPU_MAX_SIZE:
        return take_size(value, 1024, &request->most_bytes);
    case CPU:
    case GPU:
        choice->is_named = true;
        return take_switch(value, &choice->is_on);
    case GPU_COUNT:
        return tim_read_number(value, TIM_WHOLE_NUMBER, 0, TIM_ERT_MOST_COUNTS, &command->gpus);
    default:
        return is_list(option) && take_list(command, option, value);
    }
}

static bool has_sizes_in_order(const struct choice *choice, const char *hint)
{
    const struct tim_ert_request *request = &choice->request;
    if (!choice->is_on || !request->most_bytes || request->least_bytes <= request->most_bytes)
        return true;
    tim_inform("the smallest working set is above the largest%s", hint);
    return false;
}

/* Settles `is_on` of both. Only a GPU that is wanted for certain, and alone, has to be there. */
static bool choose_devices(struct command *command)
{
    struct choice *cpu = &command->cpu, *gpu = &command->gpu;
    bool is_gpu_demanded = gpu->is_on || (cpu->is_named && !cpu->is_on);
    if (!cpu->is_named)
        cpu->is_on = cpu->has_option || (command->threads.count && !gpu->is_on);
    if (!gpu->is_named)
        gpu->is_on = gpu->has_option || !cpu->is_on;
    gpu->is_on &= command->gpus > 0;
    if (!has_sizes_in_order(gpu, " for the GPU"))
        return false;
    if (gpu->is_on) {
        unsigned found = tim_ert_count_gpus(is_gpu_demanded || gpu->has_option);
        if (found && found < command->gpus) {
            tim_inform("measuring %u instead of %.0f GPUs: there are no more", found,
                       command->gpus);
            command->gpus = found;
        }
        gpu->is_on = found;
    }
    cpu->is_on |= !gpu->is_on && !is_gpu_demanded;
    if (!cpu->is_on && !gpu->is_on) {
        tim_inform("there is nothing to measure without --cpu");
        return false;
    }
    return has_sizes_in_order(cpu, "; --cpu-min-size is in bytes, and --cpu-max-size in KB");
}

/* The options override the settings, and the general ones were taken for the processors. */
static void complete_gpu_request(struct command *command)
{
    struct tim_ert_request *request = &command->gpu.request;
    request->seconds = command->cpu.request.seconds;
    request->sweeps = command->cpu.request.sweeps;
    if (command->gpu_threads.count)
        request->gpu.threads = command->gpu_threads;
    else if (command->threads.count && !command->cpu.is_on)
        request->gpu.threads = command->threads;
    if (command->streams.count)
        request->gpu.streams = command->streams;
    if (command->block_sizes.count)
        request->gpu.block_sizes = command->block_sizes;
}

/* Counts that come to the same are measured once. */
static struct tim_ert_counts choose_thread_counts(const struct command *command)
{
    struct tim_ert_counts asked =
        command->cpu_threads.count ? command->cpu_threads : command->threads;
    if (!asked.count)
        asked = command->cpu.request.threads
                    ? (struct tim_ert_counts){ { command->cpu.request.threads }, 1 }
                    : (struct tim_ert_counts){ { 1, 0 }, 2 };
    struct tim_ert_counts chosen = { 0 };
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

struct results {
    struct tim_ert_result items[2 * TIM_ERT_MOST_COUNTS];
    size_t count;
    bool has_summary;
};

static bool add_result(struct results *results, const struct tim_ert_request *request,
                       int iterations)
{
    struct tim_ert_result *result = &results->items[results->count];
    for (int i = 0; i < iterations; i++) {
        if (!tim_ert_measure(request, result)) {
            tim_ert_result_free(result);
            return false;
        }
    }
    results->count++;
    return !results->has_summary || print_summary(&result->peaks);
}

/* What was measured before a failure is written all the same. */
static bool measure(struct command *command, const char *path)
{
    struct results results = { .has_summary = strcmp(path, "-") != 0 };
    struct tim_ert_request *cpu = &command->cpu.request, *gpu = &command->gpu.request;
    struct tim_ert_counts counts = { 0 };
    if (command->cpu.is_on)
        counts = choose_thread_counts(command);
    bool is_done = true;
    for (size_t i = 0; is_done && i < counts.count; i++) {
        cpu->threads = counts.items[i];
        is_done = add_result(&results, cpu, (int) command->iterations);
    }
    complete_gpu_request(command);
    for (; is_done && command->gpu.is_on && gpu->gpu.index < command->gpus; gpu->gpu.index++)
        is_done = add_result(&results, gpu, (int) command->iterations);
    bool is_written = results.count && write_results(path, results.items, results.count);
    if (is_written && results.has_summary)
        tim_inform("wrote %s", path);
    for (size_t i = 0; i < results.count; i++)
        tim_ert_result_free(&results.items[i]);
    return is_done && is_written;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        { "num-threads", required_argument, NULL, 't' },
        { "output", required_argument, NULL, 'o' },
        { "num-iter", required_argument, NULL, 'n' },
        { "time", required_argument, NULL, 's' },
        { "no-sweep", no_argument, NULL, 'S' },
        { "cpu", optional_argument, NULL, CPU },
        { "kernel", required_argument, NULL, KERNEL },
        { "cpu-types", required_argument, NULL, CPU_TYPES },
        { "cpu-num-threads", required_argument, NULL, CPU_THREADS },
        { "cpu-min-size", required_argument, NULL, CPU_MIN_SIZE },
        { "cpu-max-size", required_argument, NULL, CPU_MAX_SIZE },
        { "gpu", optional_argument, NULL, GPU },
        { "num-gpus", required_argument, NULL, GPU_COUNT },
        { "gpu-types", required_argument, NULL, GPU_TYPES },
        { "gpu-num-threads", required_argument, NULL, GPU_THREADS },
        { "gpu-num-streams", required_argument, NULL, STREAMS },
        { "gpu-num-threads-per-block", required_argument, NULL, BLOCK_SIZES },
        { "gpu-min-size", required_argument, NULL, GPU_MIN_SIZE },
        { "gpu-max-size", required_argument, NULL, GPU_MAX_SIZE },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    struct command command = { .iterations = 1, .gpus = 1, .output = "ert_results" };
    tim_settings_read_environment();
    if (!tim_ert_request_from_settings(&command.cpu.request) ||
        !tim_ert_gpu_request_from_settings(&command.gpu.request))
        return TIM_EXIT_TROUBLE;
    command.cpu.request.sweeps = true;
    command.cpu.request.progress = command.gpu.request.progress = tim_show_progress;

    const char *name = strcmp(argv[0], PROGRAM) == 0 ? PROGRAM : "timemory ert";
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
            open_option = is_list(option) || option == CPU || option == GPU ? option : 0;
    }
    if (optind < argc) {
        tim_inform("unexpected argument '%s'; see '%s --help'", argv[optind], name);
        return TIM_EXIT_TROUBLE;
    }
    if (!choose_devices(&command))
        return TIM_EXIT_TROUBLE;
    char path[PATH_MAX];
    return find_output(command.output, path) && measure(&command, path) ? 0 : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_ert = {
    .name = "ert",
    .program = PROGRAM,
    .summary = "Measure this machine's peak FLOP rates and bandwidths",
    .absence = TIM_BUILD_ERT_REASON,
    .run = run,
};
