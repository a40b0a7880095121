/* Command lines, with messages that name the slip and what was probably meant. */
#ifndef TIM_CLI_OPTIONS_H
#define TIM_CLI_OPTIONS_H

#include <getopt.h>
#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

/* getopt_long, but every mistake gives '?' after a message. `command` is what the user would put
 * before --help. `letters` starts with ':', after the '+' if there is one. */
int tim_next_option(const char *command, int argc, char **argv, const char *letters,
                    const struct option *options);

/* The index of `typed` in `names`, or -1 after a message that calls it a `kind`. */
int tim_choose(const char *kind, const char *typed, const char *const *names, size_t count);
/* The index of the format that the file's name ends in, or silently -1. `path` may be NULL. */
int tim_choose_by_ending(const char *path, const char *const *names, size_t count);

/* Reads a number of seconds from `least` to 1e9. False after a message. */
bool tim_read_seconds(const char *text, double least, double *seconds);
#define TIM_WHOLE_NUMBER "a whole number"
/* `what` is as in "a percentage", which may end in '%'. False after a message. */
bool tim_read_number(const char *text, const char *what, double least, double most, double *number);
/* Both return false after a message. The second replaces what *chosen points to, which is NULL or
 * `compiled`. */
bool tim_check_regex(const char *text);
bool tim_compile_regex(const char *text, regex_t *compiled, const regex_t **chosen);

#endif
