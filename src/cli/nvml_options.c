/* The variables and options of `timemory nvml`. */
#include "cli/nvml.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/subcommand.h"
#include "settings/parse.h"
#include "timemory/version.h"

#define SHORTEST_INTERVAL 0.001
#define LARGEST_COUNT 1e15
#define LETTERS "+:hs:c:i:m:o:f:v::q"

enum {
    DEBUG = 256,
    VERSION
};

static const struct option long_options[] = {
    { "help", no_argument, NULL, 'h' },
    { "version", no_argument, NULL, VERSION },
    { "sample-interval", required_argument, NULL, 's' },
    { "buffer-count", required_argument, NULL, 'c' },
    { "dump-interval", required_argument, NULL, 'i' },
    { "max-samples", required_argument, NULL, 'm' },
    { "output", required_argument, NULL, 'o' },
    { "time-format", required_argument, NULL, 'f' },
    { "verbose", optional_argument, NULL, 'v' },
    { "quiet", optional_argument, NULL, 'q' },
    { "debug", optional_argument, NULL, DEBUG },
    { 0 },
};

static const struct {
    const char *name;
    int code;
} variables[] = {
    { "TIMEMORY_NVML_SAMPLE_INTERVAL", 's' }, { "TIMEMORY_NVML_BUFFER_COUNT", 'c' },
    { "TIMEMORY_NVML_DUMP_INTERVAL", 'i' },   { "TIMEMORY_NVML_MAX_SAMPLES", 'm' },
    { "TIMEMORY_NVML_OUTPUT", 'o' },          { "TIMEMORY_NVML_TIME_FORMAT", 'f' },
    { "TIMEMORY_NVML_VERBOSE", 'v' },         { "TIMEMORY_NVML_DEBUG", DEBUG },
};

static void print_help(const char *command)
{
    printf("Usage: %s [OPTION...] [[--] COMMAND [ARGUMENT...]]\n", command);
    fputs("\n"
          "Polls NVIDIA's GPUs for their load, memory, temperature, power, energy and processes,\n"
          "while a command runs or until interrupted. Ends with the command's exit status.\n"
          "\n"
          "Options:\n"
          "  -s, --sample-interval S  Seconds between polls; 1 by default\n"
          "  -c, --buffer-count N     Keep each GPU's latest N samples; 1000 by default\n"
          "  -i, --dump-interval N    Rewrite the file every N polls; 1000 by default\n"
          "  -m, --max-samples N      Stop polling after N polls; 0, the default, is never\n"
          "  -o, --output STEM        Write STEM.json; timemory-nvml-output by default\n"
          "  -f, --time-format TEXT   The label of a sample, as for strftime\n"
          "  -v, --verbose            Show each poll\n"
          "  -q, --quiet              Show only problems\n"
          "  --debug                  Also say why a reading is missing\n"
          "  --version                Show the version\n"
          "  -h, --help               Show this help\n"
          "\n"
          "Variables set the defaults, as in TIMEMORY_NVML_SAMPLE_INTERVAL=0.1.\n",
          stdout);
}

static bool take_count(const char *text, double least, double most, uint64_t *count)
{
    double number;
    bool is_read = tim_read_number(text, TIM_WHOLE_NUMBER, least, most, &number);
    *count = is_read ? (uint64_t) number : 0;
    return is_read;
}

static bool take_flag(const char *text, bool *flag)
{
    *flag = !text || !tim_parse_is_false(text);
    if (text && !tim_parse_is_flag(text))
        tim_inform("'%s' is neither true nor false", text);
    return !text || tim_parse_is_flag(text);
}

static bool take_verbosity(const char *text, int *verbose)
{
    double level = *verbose + 1;
    bool is_read = !text || tim_read_number(text, TIM_WHOLE_NUMBER, -1000, 1000, &level);
    *verbose = is_read ? (int) level : 0;
    return is_read;
}

static bool apply(struct tim_nvml_options *options, int code, const char *text)
{
    switch (code) {
    case 's':
        return tim_read_seconds(text, SHORTEST_INTERVAL, &options->sample_interval);
    case 'c':
        return take_count(text, 1, LARGEST_COUNT, &options->buffer_count);
    case 'i':
        return take_count(text, 0, LARGEST_COUNT, &options->dump_interval);
    case 'm':
        return take_count(text, 0, LARGEST_COUNT, &options->max_samples);
    case 'o':
        options->output = text;
        if (!*text)
            tim_inform("option '--output' needs a value");
        return *text;
    case 'f':
        options->time_format = text;
        return true;
    case 'v':
        return take_verbosity(text, &options->verbose);
    case 'q':
        return take_flag(text, &options->quiet);
    case DEBUG:
        return take_flag(text, &options->debug);
    default:
        return false;
    }
}

static bool read_variables(struct tim_nvml_options *options)
{
    for (size_t i = 0; i < TIM_COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !apply(options, variables[i].code, text)) {
            tim_inform("that is the value of %s", variables[i].name);
            return false;
        }
    }
    return true;
}

/* 3.3 takes the next word as an optional value, and needs `--` before the command. Without that,
 * `true` is a command. */
static bool is_optional_value(int code, char **words)
{
    if (!*words || (code != 'v' && code != 'q' && code != DEBUG))
        return false;
    if (isdigit((unsigned char) **words) && !(*words)[strspn(*words, "0123456789")])
        return true;
    bool has_separator = false;
    for (char **word = words; *word; word++)
        has_separator |= strcmp(*word, "--") == 0;
    return code != 'v' && has_separator && tim_parse_is_flag(*words);
}

int tim_nvml_read_options(struct tim_nvml_options *options, int argc, char **argv)
{
    const char *command = strcmp(argv[0], TIM_NVML_PROGRAM) == 0 ? argv[0] : "timemory nvml";
    *options = (struct tim_nvml_options){ .output = TIM_NVML_PROGRAM "-output",
                                          .time_format = "%F_%I:%M:%S_%p",
                                          .sample_interval = 1,
                                          .buffer_count = 1000,
                                          .dump_interval = 1000 };
    if (!read_variables(options))
        return TIM_EXIT_TROUBLE;
    for (int code; (code = tim_next_option(command, argc, argv, LETTERS, long_options)) != -1;) {
        if (code == 'h')
            print_help(command);
        if (code == VERSION)
            puts(TIM_NVML_PROGRAM " " TIMEMORY_VERSION_STRING);
        if (code == 'h' || code == VERSION)
            return 0;
        bool takes_next = !optarg && is_optional_value(code, argv + optind);
        if (!apply(options, code, takes_next ? argv[optind++] : optarg))
            return TIM_EXIT_TROUBLE;
    }
    options->command = argv + optind;
    return -1;
}
