/* The `timemory` command: finds the subcommand and runs it. */
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/subcommand.h"
#include "os/compiler.h"
#include "timemory/version.h"

#define TIM_REGISTER(name) extern const struct tim_subcommand name;
#include "subcommands.def"
#undef TIM_REGISTER

static const struct tim_subcommand *const subcommands[] = {
#define TIM_REGISTER(name) &(name),
#include "subcommands.def"
#undef TIM_REGISTER
};

static bool is_absent(const struct tim_subcommand *subcommand)
{
    return subcommand->absence && *subcommand->absence;
}

static void print_help(FILE *stream)
{
    fputs("Usage: timemory COMMAND [OPTION...]\n"
          "\n"
          "Shows where a program's time and memory go, region by region.\n"
          "\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < TIM_COUNT_OF(subcommands); i++)
        if (!is_absent(subcommands[i]))
            fprintf(stream, "  %-12s%s\n", subcommands[i]->name, subcommands[i]->summary);
    fputs("\n"
          "Options:\n"
          "  -h, --help  Show this help; after a command, show that command's\n"
          "  --version   Show the version\n",
          stream);
}

static int run(const struct tim_subcommand *subcommand, int argc, char **argv)
{
    if (!is_absent(subcommand))
        return subcommand->run(argc, argv);
    tim_inform("there is no '%s': %s", argv[0], subcommand->absence);
    return TIM_EXIT_TROUBLE;
}

static int run_subcommand(int argc, char **argv)
{
    const char *names[TIM_COUNT_OF(subcommands)];
    for (size_t i = 0; i < TIM_COUNT_OF(subcommands); i++)
        names[i] = subcommands[i]->name;
    int chosen = tim_choose("command", argv[0], names, TIM_COUNT_OF(names));
    if (chosen < 0 && strchr(argv[0], '/'))
        tim_inform("to measure a program, put 'timemory run' before it");
    if (chosen < 0)
        return TIM_EXIT_TROUBLE;
    optind = 0; /* unlike 1, this also makes getopt forget the '+' */
    return run(subcommands[chosen], argc, argv);
}

/* `timemory help [COMMAND]`; `name` may be NULL. */
static int help_with(char *name)
{
    if (name)
        return run_subcommand(2, (char *[]){ name, (char[]){ "--help" }, NULL });
    print_help(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'V' },
        { 0 },
    };
    for (size_t i = 0; argc > 0 && i < TIM_COUNT_OF(subcommands); i++) {
        if (subcommands[i]->program && strcmp(basename(argv[0]), subcommands[i]->program) == 0) {
            argv[0] = basename(argv[0]);
            return run(subcommands[i], argc, argv);
        }
    }
    switch (tim_next_option("timemory", argc, argv, "+:h", options)) {
    case 'h':
        print_help(stdout);
        return 0;
    case 'V':
        puts("timemory " TIMEMORY_VERSION_STRING);
        return 0;
    case '?':
        return TIM_EXIT_TROUBLE;
    default:
        break;
    }
    if (optind < argc && strcmp(argv[optind], "help") == 0)
        return help_with(argv[optind + 1]);
    if (optind < argc)
        return run_subcommand(argc - optind, argv + optind);
    print_help(stderr);
    return TIM_EXIT_TROUBLE;
}
