#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/roofline.h"
#include "cli/subcommand.h"

#define COMMAND "timemory roofline"
#define PIXELS_PER_UNIT 1.6 /* at 100 dots per inch */
#define SMALLEST_WIDTH 400  /* in units of the layout */
#define SMALLEST_HEIGHT 330

enum {
    AI = 256,
    OP,
    TRANSACTIONS,
    INSTRUCTIONS,
    FORMAT,
    ROOFS,
    TIME,
    DECLARED
};

static const char help[] =
    "Usage: timemory roofline [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "       timemory roofline [OPTION...] PATH...\n"
    "       timemory roofline [OPTION...] -ai PATH -op PATH\n"
    "\n"
    "Places each region under the machine's peak rate and memory bandwidth, and says\n"
    "which of them bounds it. With hardware counters, the program runs twice. Without,\n"
    "it runs once, and calls timemory_declare_work. PATH is a profile, as for 'report'.\n"
    "\n"
    "The roofs:\n"
    "  --roofs FILE              From 'timemory ert', instead of measuring them\n"
    "  --time SECONDS            For measuring those of each number of threads\n"
    "  -t, --rtype TYPE          cpu_roofline (the default), cpu_roofline_sp or _dp,\n"
    "                            gpu_roofline, gpu_roofline_hp, _sp, _dp or _inst\n"
    "  -b, --bandwidth LEVEL...  l1, l2, l3 or dram (the default); the slowest bounds\n"
    "  -n, --num-threads N       Those of N threads, whichever ran a region\n"
    "  -iP, --inst_peak GIPS     For gpu_roofline_inst: the peak rate of instructions\n"
    "  -tb, --txn_bandwidth L1 L2 DRAM\n"
    "                            ...and of transactions, in billions a second\n"
    "The work:\n"
    "  --declared                Use declared work, even if there are counters\n"
    "  -ai, --arithmetic-intensity PATH\n"
    "                            The run that counted the bytes\n"
    "  -op, --operations PATH    The run that counted the operations\n"
    "  -r, --rerun ai|op         Repeat only this run, and reuse the other\n"
    "  -k, --keep-going          Draw what there is, even if the program fails\n"
    "  -p, --preload             Has no effect: timemory is always preloaded\n"
    "  -R, --rank RANK           Only this rank\n"
    "The output:\n"
    "  -o, --output-file NAME    Of the files; the default is roofline\n"
    "  -D, --output-dir FOLDER   For the files; the default is the current one\n"
    "  --format FORMAT           png (the default), pdf, eps or svg. The SVG and the\n"
    "                            table as JSON are always written\n"
    "  -T, --title TEXT          The default is the command\n"
    "  -P, --plot-dimensions WIDTH HEIGHT DPI\n"
    "                            In pixels; the default is 1600 1200 100\n"
    "  -d, --display             Open the picture\n"
    "  -e, --echo-dart           Name the picture for CDash\n"
    "  -v, --verbose             List every region, and not only the 40 longest\n"
    "  -h, --help                Show this help\n";

static const char *const formats[] = { "png", "pdf", "eps", "svg" };

/* getopt would take these for clusters of letters. */
static void lengthen_options(int count, char **argv)
{
    static const char *const spellings[][2] = { { "-ai", "--arithmetic-intensity" },
                                                { "-op", "--operations" },
                                                { "-tb", "--txn_bandwidth" },
                                                { "-iP", "--inst_peak" } };
    for (int i = 1; i < count; i++)
        for (size_t j = 0; j < TIM_COUNT_OF(spellings); j++)
            if (strcmp(argv[i], spellings[j][0]) == 0)
                argv[i] = (char *) spellings[j][1];
}

static bool take_type(struct tim_roofline_request *request)
{
    const char *names[TIM_ROOFLINE_TYPES];
    for (size_t i = 0; i < TIM_ROOFLINE_TYPES; i++)
        names[i] = tim_roofline_types[i].name;
    int chosen = tim_choose("type", optarg, names, TIM_ROOFLINE_TYPES);
    request->type = &tim_roofline_types[TIM_MAX(chosen, 0)];
    return chosen >= 0;
}

static bool is_level(const char *word)
{
    for (int i = 0; i < TIM_LEVELS; i++)
        if (strcmp(word, tim_level_names[i]) == 0)
            return true;
    return false;
}

static bool take_levels(struct tim_roofline_request *request, int argc, char **argv)
{
    for (const char *word = optarg;; word = argv[optind++]) {
        int chosen = tim_choose("level", word, tim_level_names, TIM_LEVELS);
        if (chosen < 0)
            return false;
        request->levels |= 1U << chosen;
        if (optind == argc || !is_level(argv[optind]))
            return true;
    }
}

static bool take_three(const char *option, int argc, char **argv, const char *what, double least,
                       double most, double numbers[3])
{
    if (optind + 2 > argc) {
        tim_inform("option '%s' needs three numbers; see '" COMMAND " --help'", option);
        return false;
    }
    optind += 2;
    return tim_read_number(optarg, what, least, most, &numbers[0]) &&
           tim_read_number(argv[optind - 2], what, least, most, &numbers[1]) &&
           tim_read_number(argv[optind - 1], what, least, most, &numbers[2]);
}

static bool take_dimensions(struct tim_chart_style *style, int argc, char **argv)
{
    double numbers[3];
    if (!take_three("--plot-dimensions", argc, argv, TIM_WHOLE_NUMBER, 10, 20000, numbers))
        return false;
    style->width = (int) numbers[0];
    style->height = (int) numbers[1];
    style->scale = TIM_MIN(PIXELS_PER_UNIT * numbers[2] / 100,
                           TIM_MIN(numbers[0] / SMALLEST_WIDTH, numbers[1] / SMALLEST_HEIGHT));
    return true;
}

static bool take_transactions(struct tim_roof *roof, int argc, char **argv)
{
    double numbers[3];
    if (!take_three("--txn_bandwidth", argc, argv, "a rate", 1e-6, 1e9, numbers))
        return false;
    roof->bandwidths[TIM_L1] = numbers[0] * 1e9;
    roof->bandwidths[TIM_L2] = numbers[1] * 1e9;
    roof->bandwidths[TIM_DRAM] = numbers[2] * 1e9;
    return true;
}

/* An extension chooses the format. */
static bool take_name(struct tim_roofline_request *request)
{
    if (!*optarg || optarg[strlen(optarg) - 1] == '/' ||
        snprintf(request->name, PATH_MAX, "%s", optarg) >= PATH_MAX) {
        tim_inform("--output-file needs a name that a file can have; --output-dir takes a folder");
        return false;
    }
    char *dot = strrchr(request->name, '.');
    for (size_t i = 0; dot && i < TIM_COUNT_OF(formats); i++) {
        if (strcmp(dot + 1, formats[i]) == 0) {
            request->format = request->format ? request->format : formats[i];
            *dot = '\0';
        }
    }
    return true;
}

static bool take_option(struct tim_roofline_request *request, int option, int argc, char **argv)
{
    double number;
    int chosen;
    switch (option) {
    case 1:
        request->paths[request->path_count++] = optarg;
        return true;
    case AI:
    case OP:
        request->results[option == AI ? TIM_MODE_AI : TIM_MODE_OP] = optarg;
        return true;
    case ROOFS:
        request->roofs = optarg;
        return true;
    case TIME:
        return tim_read_seconds(optarg, 0.001, &request->seconds);
    case DECLARED:
        return request->is_declared = true;
    case 't':
        return take_type(request);
    case 'b':
        return take_levels(request, argc, argv);
    case 'n':
        return tim_read_number(optarg, TIM_WHOLE_NUMBER, 1, UINT16_MAX, &number) &&
               (request->threads = (uint32_t) number);
    case INSTRUCTIONS:
        return tim_read_number(optarg, "a rate", 1e-6, 1e9, &number) &&
               (request->instruction_roof.peaks[TIM_FP64] = number * 1e9) > 0;
    case TRANSACTIONS:
        return take_transactions(&request->instruction_roof, argc, argv);
    case 'r':
        return (request->rerun = tim_choose("run", optarg, tim_mode_names, TIM_MODES)) >= 0;
    case 'k':
        return request->keeps_going = true;
    case 'p':
        return true;
    case 'R':
        return tim_read_number(optarg, TIM_WHOLE_NUMBER, 0, INT32_MAX, &number) &&
               (request->rank = (int32_t) number) >= 0;
    case 'o':
        return take_name(request);
    case 'D':
        request->folder = optarg;
        return true;
    case FORMAT:
        chosen = tim_choose("format", optarg, formats, TIM_COUNT_OF(formats));
        request->format = formats[TIM_MAX(chosen, 0)];
        return chosen >= 0;
    case 'T':
        request->style.title = optarg;
        return true;
    case 'P':
        return take_dimensions(&request->style, argc, argv);
    case 'd':
        return request->displays = true;
    case 'e':
        return request->echoes_dart = true;
    case 'v':
        return request->is_verbose = true;
    default:
        return false;
    }
}

static const char *find_problem(const struct tim_roofline_request *request)
{
    bool has_ai = request->results[TIM_MODE_AI], has_op = request->results[TIM_MODE_OP];
    bool of_instructions = request->type && request->type->counts_instructions;
    int rates = (request->instruction_roof.peaks[TIM_FP64] > 0) +
                (request->instruction_roof.bandwidths[TIM_DRAM] > 0);
    if (has_ai != has_op)
        return "-ai and -op go together";
    if ((request->program != NULL) + (request->path_count > 0) + has_ai != 1)
        return "name either a program, as in '" COMMAND " -- ./program', or a profile";
    if (!request->program && (request->rerun >= 0 || request->keeps_going))
        return "--rerun and --keep-going need a program";
    if (request->is_declared && (has_ai || request->rerun >= 0 || of_instructions))
        return "--declared cannot go with -ai, -op, --rerun or gpu_roofline_inst";
    if (of_instructions ? rates < 2 || request->roofs : rates > 0)
        return "the roofs of gpu_roofline_inst, and of no other type, are --inst_peak and "
               "--txn_bandwidth";
    return NULL;
}

int tim_roofline_read_options(struct tim_roofline_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        { "roofs", required_argument, NULL, ROOFS },
        { "time", required_argument, NULL, TIME },
        { "rtype", required_argument, NULL, 't' },
        { "bandwidth", required_argument, NULL, 'b' },
        { "num-threads", required_argument, NULL, 'n' },
        { "inst_peak", required_argument, NULL, INSTRUCTIONS },
        { "txn_bandwidth", required_argument, NULL, TRANSACTIONS },
        { "declared", no_argument, NULL, DECLARED },
        { "arithmetic-intensity", required_argument, NULL, AI },
        { "operations", required_argument, NULL, OP },
        { "rerun", required_argument, NULL, 'r' },
        { "keep-going", no_argument, NULL, 'k' },
        { "preload", no_argument, NULL, 'p' },
        { "rank", required_argument, NULL, 'R' },
        { "output-file", required_argument, NULL, 'o' },
        { "output-dir", required_argument, NULL, 'D' },
        { "format", required_argument, NULL, FORMAT },
        { "title", required_argument, NULL, 'T' },
        { "plot-dimensions", required_argument, NULL, 'P' },
        { "display", no_argument, NULL, 'd' },
        { "echo-dart", no_argument, NULL, 'e' },
        { "verbose", no_argument, NULL, 'v' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    /* The paths are gathered over arguments that have been read. */
    *request = (struct tim_roofline_request){ .paths = argv + 1,
                                              .rank = -1,
                                              .instruction_roof = { "gpu", .threads = 1 },
                                              .rerun = -1,
                                              .name = "roofline",
                                              .style = { NULL, 1600, 1200, PIXELS_PER_UNIT } };
    int count = 1;
    while (count < argc && strcmp(argv[count], "--") != 0)
        count++;
    request->program = count + 1 < argc ? argv + count + 1 : NULL;
    lengthen_options(count, argv);
    int option;
    do
        option = tim_next_option(COMMAND, count, argv, "-:t:b:n:r:kpR:o:D:T:P:devh", options);
    while (take_option(request, option, count, argv));
    if (option == 'h') {
        fputs(help, stdout);
        return 0;
    }
    const char *problem = option == -1 ? find_problem(request) : NULL;
    if (problem)
        tim_inform("%s", problem);
    return option == -1 && !problem ? -1 : TIM_EXIT_TROUBLE;
}
