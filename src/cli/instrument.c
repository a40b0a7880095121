/* `timemory-run`: 3.3's Dyninst tool, as a front for `timemory run --functions`. */
#include "cli/instrument.h"

#include <getopt.h>
#include <string.h>
#include <wordexp.h>

#include "base/log.h"
#include "build_options.h"
#include "cli/run.h"
#include "cli/subcommand.h"

static bool lists(const struct tim_instrument *request)
{
    return request->is_given[TIM_OPTION_PRINT_AVAILABLE] ||
           request->is_given[TIM_OPTION_PRINT_INSTRUMENTED] ||
           request->is_given[TIM_OPTION_PRINT_OVERLAPPING];
}

static bool suits_attaching(const struct tim_instrument *request)
{
    static const enum tim_instrument_option others[] = {
        TIM_OPTION_OUTPUT,
        TIM_OPTION_LOAD,
        TIM_OPTION_INIT_FUNCTIONS,
        TIM_OPTION_FINI_FUNCTIONS,
        TIM_OPTION_PRINT_AVAILABLE,
        TIM_OPTION_PRINT_INSTRUMENTED,
        TIM_OPTION_PRINT_OVERLAPPING,
    };
    for (size_t i = 0; i < TIM_COUNT_OF(others); i++) {
        if (request->is_given[others[i]]) {
            tim_inform("option '%s' cannot be honoured with --pid",
                       tim_instrument_option_name(others[i]));
            return false;
        }
    }
    return true;
}

/* With --pid, 3.3 wants the program's name too, which we do not need. */
static bool choose_command(struct tim_instrument *request)
{
    static wordexp_t split;

    const char *line = tim_instrument_last(request, TIM_OPTION_COMMAND);
    char path[PATH_MAX];
    if (request->is_given[TIM_OPTION_PID])
        return suits_attaching(request);
    if (line && (*request->command || (!strpbrk(line, "/ ") && !tim_run_finds(line, path)))) {
        tim_inform("-c names a command here, and -d components; it is 'timemory run -c' that takes "
                   "components");
        return false;
    }
    if (line && wordexp(line, &split, WRDE_NOCMD) != 0) {
        tim_inform("-c takes a program and its arguments, with quotes in pairs and no pipes or "
                   "redirections");
        return false;
    }
    request->command = line ? split.we_wordv : request->command;
    if (!*request->command)
        tim_inform("name a program, as in 'timemory-run -- ./program'");
    return *request->command;
}

static int hand_over(const struct tim_instrument *request)
{
    static tim_words words;

    const char *pid = tim_instrument_last(request, TIM_OPTION_PID);
    const char *start[] = { "run",
                            request->is_given[TIM_OPTION_VERBOSE] ? "--list" : NULL,
                            request->is_given[TIM_OPTION_MPIP] ? "--mpi" : NULL,
                            request->is_given[TIM_OPTION_OMPT] ? "--openmp" : NULL,
                            pid ? "--pid" : "--",
                            pid };
    size_t count = 0;
    while (!pid && request->command[count])
        count++;
    if (!TIM_ARRAY_RESERVE(words, TIM_COUNT_OF(start) + count + 1)) {
        tim_inform("out of memory");
        return TIM_EXIT_TROUBLE;
    }
    for (size_t i = 0; i < TIM_COUNT_OF(start) + count; i++) {
        const char *word =
            i < TIM_COUNT_OF(start) ? start[i] : request->command[i - TIM_COUNT_OF(start)];
        if (word)
            words.items[words.count++] = (char *) word;
    }
    words.items[words.count] = NULL;
    optind = 0;
    return tim_run_command((int) words.count, words.items);
}

static int run(int argc, char **argv)
{
    static struct tim_instrument request;

    int status = tim_instrument_read_options(&request, argc, argv);
    if (status >= 0)
        return status;
    if (!choose_command(&request) || !tim_instrument_find_files(&request) ||
        !tim_instrument_set_environment(&request))
        return TIM_EXIT_TROUBLE;
    if (lists(&request))
        return tim_instrument_list(&request) ? 0 : TIM_EXIT_TROUBLE;
    if (request.is_given[TIM_OPTION_OUTPUT])
        return tim_instrument_write_launcher(&request) ? 0 : TIM_EXIT_TROUBLE;
    return hand_over(&request);
}

const struct tim_subcommand tim_subcommand_instrument = {
    .name = "instrument",
    .program = TIM_INSTRUMENT_PROGRAM,
    .summary = "Measure functions, with the options of 3.3's timemory-run",
    .absence = TIM_BUILD_DYNINST_TOOLS_REASON,
    .run = run,
};
