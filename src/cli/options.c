#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/spelling.h"

static bool is_near(const struct tim_suggestion *suggestion)
{
    return suggestion->nearest.text && suggestion->distance <= 1 + suggestion->typed.length / 4;
}

static void explain_long_option(const char *command, const char *argument,
                                const struct option *options)
{
    struct tim_word typed = { argument + 2, (int) strcspn(argument + 2, "=") };
    struct tim_suggestion suggestion = { .typed = typed };
    for (; options->name; options++)
        tim_suggestion_offer(&suggestion, tim_word_of(options->name));

    /* getopt leaves optopt 0 unless it recognized the option. */
    if (optopt)
        tim_inform("option '--%.*s' takes no value", typed.length, typed.text);
    else if (is_near(&suggestion))
        tim_inform("unknown option '--%.*s'; did you mean '--%s'?", typed.length, typed.text,
                   suggestion.nearest.text);
    else
        tim_inform("unknown option '--%.*s'; see '%s --help'", typed.length, typed.text, command);
}

int tim_next_option(const char *command, int argc, char **argv, const char *letters,
                    const struct option *options)
{
    int before = optind;
    int option = getopt_long(argc, argv, letters, options, NULL);
    if (option != '?' && option != ':')
        return option;

    /* Inside a cluster of letters, optind has not moved past the offending argument. */
    const char *argument = argv[optind - 1];
    if (option == ':')
        tim_inform("option '%s' needs a value; see '%s --help'", argument, command);
    else if (optind > before && strncmp(argument, "--", 2) == 0)
        explain_long_option(command, argument, options);
    else
        tim_inform("unknown option '-%c'; see '%s --help'", optopt, command);
    return '?';
}

int tim_choose(const char *kind, const char *typed, const char *const *names, size_t count)
{
    struct tim_suggestion suggestion = { .typed = tim_word_of(typed) };
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(typed, names[i]) == 0)
            return (int) i;
        tim_suggestion_offer(&suggestion, tim_word_of(names[i]));
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
    }
    if (is_near(&suggestion))
        tim_inform("unknown %s '%s'; did you mean '%s'?", kind, typed, suggestion.nearest.text);
    else
        tim_inform("unknown %s '%s'; choose from: %s", kind, typed, list);
    return -1;
}

int tim_choose_by_ending(const char *path, const char *const *names, size_t count)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    const char *ending = !dot ? "" : strcasecmp(dot, ".md") == 0 ? "markdown" : dot + 1;
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(ending, names[i]) == 0)
            return (int) i;
    return -1;
}

bool tim_read_seconds(const char *text, double least, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    if (end != text && !*end && *seconds >= least && *seconds <= 1e9 && !strpbrk(text, "xX"))
        return true;
    tim_inform("'%s' is not a number of seconds from %g to 1e9", text, least);
    return false;
}

bool tim_read_number(const char *text, const char *what, double least, double most, double *number)
{
    char *end;
    *number = strtod(text, &end);
    end += end > text && *end == '%' && strstr(what, "percent");
    if (end != text && !*end && *number >= least && *number <= most && !strpbrk(text, "xX") &&
        (strcmp(what, TIM_WHOLE_NUMBER) != 0 || *number == (double) (long long) *number))
        return true;
    tim_inform("'%s' is not %s from %g to %g", text, what, least, most);
    return false;
}

bool tim_compile_regex(const char *text, regex_t *compiled, const regex_t **chosen)
{
    char reason[128];
    if (*chosen)
        regfree(compiled);
    int error = regcomp(compiled, text, REG_EXTENDED | REG_NOSUB);
    *chosen = error ? NULL : compiled;
    if (error) {
        regerror(error, compiled, reason, sizeof reason);
        tim_inform("'%s' is not a regular expression: %s", text, reason);
    }
    return !error;
}

bool tim_check_regex(const char *text)
{
    regex_t compiled;
    const regex_t *chosen = NULL;
    if (!tim_compile_regex(text, &compiled, &chosen))
        return false;
    regfree(&compiled);
    return true;
}
