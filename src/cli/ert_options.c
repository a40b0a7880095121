#include "cli/ert_options.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/spelling.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/subcommand.h"
#include "settings/settings.h"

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

static bool take_type(struct tim_ert_choice *choice, char *item)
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

static bool take_item(struct tim_ert_command *command, int option, char *item)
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

static bool take_list(struct tim_ert_command *command, int option, char *list)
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

static bool take_option(struct tim_ert_command *command, int option, char *value)
{
    struct tim_ert_choice *choice = option >= GPU ? &command->gpu : &command->cpu;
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

int tim_ert_read_options(struct tim_ert_command *command, int argc, char **argv)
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
    *command = (struct tim_ert_command){ .iterations = 1, .gpus = 1, .output = "ert_results" };
    tim_settings_read_environment();
    if (!tim_ert_request_from_settings(&command->cpu.request) ||
        !tim_ert_gpu_request_from_settings(&command->gpu.request))
        return TIM_EXIT_TROUBLE;
    command->cpu.request.sweeps = true;
    command->cpu.request.progress = command->gpu.request.progress = tim_show_progress;

    const char *name = strcmp(argv[0], TIM_ERT_PROGRAM) == 0 ? TIM_ERT_PROGRAM : "timemory ert";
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
        if (!take_option(command, option == 1 ? open_option : option, optarg))
            return TIM_EXIT_TROUBLE;
        if (option != 1)
            open_option = is_list(option) || option == CPU || option == GPU ? option : 0;
    }
    if (optind < argc) {
        tim_inform("unexpected argument '%s'; see '%s --help'", argv[optind], name);
        return TIM_EXIT_TROUBLE;
    }
    return -1;
}
