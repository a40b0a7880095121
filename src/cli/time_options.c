/* timem's variables and options. 3.3 needs `--` before the command and we do not, so an option
 * whose value is optional must decide whether the next word is that value or the command. */
#include "cli/time.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/subcommand.h"
#include "settings/key.h"
#include "settings/parse.h"
#include "timemory/version.h"

#define HIGHEST_FREQUENCY 5000
#define LONGEST_DELAY 1e9
#define USUAL_BUFFER_SIZE "500"
#define LARGEST_BUFFER_SIZE 1e9
#define LETTERS "+:hif:d:o::b::s::e::F:qv::"

enum {
    DISABLE_SAMPLE = 256,
    SHELL_FLAGS,
    DISABLE_PAPI,
    NETWORK,
    RANKS,
    DEBUG,
    VERSION,
    USE_SAMPLE, /* from here on, only variables */
    USE_SHELL,
    SHELL_PATH,
    USE_PAPI,
};

static const struct option long_options[] = {
    { "help", no_argument, NULL, 'h' },
    { "version", no_argument, NULL, VERSION },
    { "sample-freq", required_argument, NULL, 'f' },
    { "sample-delay", required_argument, NULL, 'd' },
    { "disable-sample", optional_argument, NULL, DISABLE_SAMPLE },
    { "disable-sampling", optional_argument, NULL, DISABLE_SAMPLE },
    { "output", optional_argument, NULL, 'o' },
    { "buffer-size", optional_argument, NULL, 'b' },
    { "shell", optional_argument, NULL, 's' },
    { "shell-flags", required_argument, NULL, SHELL_FLAGS },
    { "events", optional_argument, NULL, 'e' },
    { "papi-events", optional_argument, NULL, 'e' },
    { "disable-papi", optional_argument, NULL, DISABLE_PAPI },
    { "forward-signal", required_argument, NULL, 'F' },
    { "network-stats", optional_argument, NULL, NETWORK },
    { "indiv", no_argument, NULL, 'i' },
    { "mpi", no_argument, NULL, RANKS },
    { "disable-mpi", no_argument, NULL, RANKS },
    { "quiet", optional_argument, NULL, 'q' },
    { "verbose", optional_argument, NULL, 'v' },
    { "debug", optional_argument, NULL, DEBUG },
    { 0 },
};

static const struct {
    const char *name;
    int code;
} variables[] = {
    { "SHELL", SHELL_PATH },
    { "TIMEM_SHELL", SHELL_PATH },
    { "TIMEM_SHELL_FLAGS", SHELL_FLAGS },
    { "TIMEM_USE_SHELL", USE_SHELL },
    { "TIMEM_SAMPLE", USE_SAMPLE },
    { "TIMEM_SAMPLE_FREQ", 'f' },
    { "TIMEM_SAMPLE_DELAY", 'd' },
    { "TIMEM_OUTPUT", 'o' },
    { "TIMEM_USE_PAPI", USE_PAPI },
    { "TIMEM_VERBOSE", 'v' },
    { "TIMEM_DEBUG", DEBUG },
};

static void print_help(const char *command)
{
    printf("Usage: %s [OPTION...] [--] COMMAND [ARGUMENT...]\n", command);
    fputs("\n"
          "Runs a command, and shows its time, memory and I/O on stderr.\n"
          "Ends with its exit status, or 128 plus the signal that killed it.\n"
          "\n"
          "Options:\n"
          "  -o, --output [STEM]        Also write STEM.json, with a history; the default\n"
          "                             is timem-output/<command>. %p is the pid, %m the\n"
          "                             command's MD5, %j the job, %r the rank, %s the size\n"
          "  -q, --quiet                With -o, print no report\n"
          "  -b, --buffer-size [N]      Keep every sample, N (500) in memory at a time\n"
          "  -f, --sample-freq HZ       Samples per second (5), up to 5000; 0 for none\n"
          "  -d, --sample-delay SECONDS The wait before the first sample\n"
          "  --disable-sample, --disable-sampling\n"
          "                             Take no samples\n"
          "  --network-stats            Add the traffic of the network interfaces\n"
          "  --mpi, --disable-mpi       One report for all ranks of a launch, as timem-mpi\n"
          "  -i, --indiv                The same, with a report for each rank\n"
          "  -s, --shell [PATH]         Run the command through a shell ($SHELL)\n"
          "  --shell-flags FLAGS        What the shell gets before -c\n"
          "  -F, --forward-signal N...  Pass on only these signals; 0 for none\n"
          "  -e, --events, --papi-events NAME...\n"
          "                             Count events, by the names of perf or PAPI\n"
          "  --disable-papi             Ignore -e\n"
          "  -v, --verbose [N]          Show the arguments that are executed\n"
          "  --debug                    Show each sample too\n"
          "  --version                  Show the version\n"
          "  -h, -?, --help             Show this help\n"
          "\n"
          "Settings start with TIMEM_, as in TIMEM_TIMING_UNITS=ms.\n",
          stdout);
}

static bool is_number(const char *text)
{
    char *end;
    (void) strtod(text, &end);
    return end > text && !*end && !text[strspn(text, "0123456789+-.eE")];
}

static bool take_real(const char *subject, const char *text, double lowest, double highest,
                      double *number)
{
    *number = strtod(text, NULL);
    if (is_number(text) && *number >= lowest && *number <= highest)
        return true;
    tim_inform("%s: '%s' is not a number from %lld to %lld", subject, text, (long long) lowest,
               (long long) highest);
    return false;
}

static bool take_whole(const char *subject, const char *text, int lowest, int highest, int *number)
{
    double real;
    if (!take_real(subject, text, lowest, highest, &real))
        return false;
    *number = (int) real;
    if (*number != real)
        tim_inform("%s: '%s' is not a whole number", subject, text);
    return *number == real;
}

/* No text is true. */
static bool take_flag(const char *subject, const char *text, bool if_true, bool *flag)
{
    if (text && !tim_parse_is_flag(text)) {
        tim_inform("%s: '%s' is neither on nor off", subject, text);
        return false;
    }
    *flag = text && tim_parse_is_false(text) ? !if_true : if_true;
    return true;
}

static bool take_frequency(struct tim_time_options *options, const char *subject, const char *text)
{
    if (!is_number(text)) {
        tim_inform("%s: '%s' is not a number of samples per second", subject, text);
        return false;
    }
    double frequency = strtod(text, NULL);
    options->sample_freq = frequency > 0 ? TIM_MIN(frequency, HIGHEST_FREQUENCY) : 0;
    return true;
}

static bool take_signal(struct tim_time_options *options, const char *subject, const char *text)
{
    if (!options->chooses_signals)
        sigfillset(&options->withheld_signals);
    options->chooses_signals = true;
    int number;
    if (!take_whole(subject, text, 0, SIGRTMAX, &number))
        return false;
    if (number)
        sigdelset(&options->withheld_signals, number);
    return true;
}

static bool take_events(struct tim_time_options *options, const char *subject, const char *text)
{
    options->use_papi = true;
    size_t used = strlen(options->events), room = sizeof options->events - used;
    if (!*text || (size_t) snprintf(options->events + used, room, "%s ", text) < room)
        return true;
    tim_inform("%s: " TIM_TOO_MANY_EVENTS, subject);
    return false;
}

/* `text` is NULL where an optional value was left out. */
static bool apply(struct tim_time_options *options, int code, const char *subject, const char *text)
{
    const char *given = text ? text : "";
    switch (code) {
    case 'f':
        return take_frequency(options, subject, given);
    case 'd':
        return take_real(subject, given, 0, LONGEST_DELAY, &options->sample_delay);
    case 'b':
        return take_whole(subject, text ? text : USUAL_BUFFER_SIZE, 0, LARGEST_BUFFER_SIZE,
                          &options->buffer_size);
    case 'v':
        return take_whole(subject, text ? text : "1", -1000, 1000, &options->verbose);
    case 'F':
        return take_signal(options, subject, given);
    case 'q':
        return take_flag(subject, text, true, &options->quiet);
    case 'i':
        return options->shows_each_rank = true;
    case RANKS:
        return options->joins_ranks = true;
    case DEBUG:
        return take_flag(subject, text, true, &options->debug);
    case NETWORK:
        return take_flag(subject, text, true, &options->network_stats);
    case USE_SHELL:
        return take_flag(subject, text, true, &options->use_shell);
    case USE_SAMPLE:
    case DISABLE_SAMPLE:
        return take_flag(subject, text, code == USE_SAMPLE, &options->use_sample);
    case USE_PAPI:
    case DISABLE_PAPI:
        return take_flag(subject, text, code == USE_PAPI, &options->use_papi);
    case 'e':
        return take_events(options, subject, given);
    case 'o':
        options->output = given;
        return true;
    case 's':
    case SHELL_PATH:
        options->use_shell |= code == 's';
        options->shell = *given ? given : options->shell;
        return true;
    case SHELL_FLAGS:
        options->shell_flags = given;
        return true;
    default:
        return false;
    }
}

/* The library's settings, under our prefix. Those under its own are the command's business. */
static void read_settings(void)
{
    tim_setting_assign(TIM_SETTING_PRECISION, TIM_FROM_PROGRAM_DEFAULT, "6");
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, "TIMEM_", strlen("TIMEM_")) != 0)
            continue;
        for (int setting = 0; setting < TIM_SETTING_COUNT; setting++) {
            char variable[128];
            int length = snprintf(variable, sizeof variable, "TIMEM_%s", tim_setting_name(setting));
            if (strncmp(*entry, variable, (size_t) length) != 0 || (*entry)[length] != '=' ||
                setting == TIM_SETTING_VERBOSE || setting == TIM_SETTING_DEBUG)
                continue;
            struct tim_key key = tim_key_of_setting(setting);
            struct tim_setting_info info = *key.info;
            struct tim_setting_value value;
            info.variable = variable;
            tim_parse_setting(&info, *entry + length + 1, &value);
            tim_key_store(key, TIM_FROM_ENVIRONMENT, value);
        }
    }
}

static bool read_variables(struct tim_time_options *options)
{
    for (size_t i = 0; i < TIM_COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !apply(options, variables[i].code, variables[i].name, text))
            return false;
    }
    read_settings();
    return true;
}

static bool is_our_option(const char *word)
{
    for (const struct option *option = long_options; *word == '-' && option->name; option++) {
        size_t length = strlen(option->name);
        if (word[1] == '-'
                ? strcspn(word + 2, "=") == length && strncmp(word + 2, option->name, length) == 0
                : word[1] == option->val && !word[2])
            return true;
    }
    return false;
}

/* Whether the line goes on as 3.3 needs it to after a value: with `--`, now or after options. */
static bool continues_with_options(char **rest)
{
    if (*rest && is_our_option(*rest))
        while (*rest && strcmp(*rest, "--") != 0)
            rest++;
    return *rest && strcmp(*rest, "--") == 0;
}

static bool is_listed_shell(const char *path)
{
    bool found = false;
    for (const char *shell; !found && (shell = getusershell());)
        found = strcmp(shell, path) == 0;
    endusershell();
    return found;
}

static bool is_value_for(int code, char **rest)
{
    if (!rest[0] || !rest[1]) /* the last word is the command */
        return false;
    if (code == 'b' || code == 'v' || code == 'F')
        return is_number(*rest);
    if (**rest == '-')
        return false;
    if (code == 'o' || code == 'e')
        return true;
    if (code == 's')
        return continues_with_options(rest + 1) || is_listed_shell(*rest);
    return tim_parse_is_flag(*rest) && continues_with_options(rest + 1);
}

/* Event names fill the line up to the next option; without a `--`, there is one. */
static bool list_goes_on(int code, char **rest)
{
    if (code != 'e')
        return code == 'F' && is_value_for(code, rest);
    char **end = rest;
    while (*end && **end != '-')
        end++;
    return end > rest && continues_with_options(end);
}

static bool take_option(struct tim_time_options *options, int code, char **argv)
{
    const struct option *option = long_options;
    while (option->name && option->val != code)
        option++;
    if (!option->name)
        return false;
    char subject[32];
    snprintf(subject, sizeof subject, "--%s", option->name);
    const char *text = optarg;
    if (!text && is_value_for(code, argv + optind))
        text = argv[optind++];
    while (apply(options, code, subject, text)) {
        if (!list_goes_on(code, argv + optind))
            return true;
        text = argv[optind++];
    }
    return false;
}

int tim_time_read_options(struct tim_time_options *options, int argc, char **argv)
{
    bool is_program = strcmp(argv[0], TIM_TIME_PROGRAM) == 0;
    const char *command = is_program ? TIM_TIME_PROGRAM : "timemory time";
    *options = (struct tim_time_options){ .shell = "/bin/sh",
                                          .shell_flags = "",
                                          .sample_freq = 5,
                                          .sample_delay = 1e-6,
                                          .use_sample = true };
    if (!read_variables(options))
        return TIM_EXIT_TROUBLE;

    int code;
    do {
        const char *word = argv[TIM_MAX(optind, 1)];
        code = word && strcmp(word, "-?") == 0
                   ? 'h'
                   : tim_next_option(command, argc, argv, LETTERS, long_options);
        if (code == VERSION) {
            puts(TIM_TIME_PROGRAM " " TIMEMORY_VERSION_STRING);
            return 0;
        }
        if (code != -1 && code != 'h' && !take_option(options, code, argv))
            return TIM_EXIT_TROUBLE;
    } while (code != -1 && code != 'h');

    if (code == 'h' || (optind == argc && is_program)) {
        print_help(command);
        return 0;
    }
    if (optind == argc) {
        tim_inform("name a command, as in 'timemory time ./program'");
        return TIM_EXIT_TROUBLE;
    }
    options->command = argv + optind;
    options->use_sample &= options->sample_freq > 0;
    return -1;
}
