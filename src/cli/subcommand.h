/* A subcommand is one file in this folder, with a line that starts
 * `const struct tim_subcommand <name> =`. The build finds it there. */
#ifndef TIM_CLI_SUBCOMMAND_H
#define TIM_CLI_SUBCOMMAND_H

/* The exit status for bad usage, bad input and output that could not be written. */
#define TIM_EXIT_TROUBLE 2

struct tim_subcommand {
    const char *name;
    const char *program; /* the name of the 3.3 tool that is a link to the command; may be NULL */
    const char *summary; /* its line in `timemory --help` */
    const char *absence; /* why this build lacks it; NULL or "" if it does not */
    /* argv[0] is `name` or `program`, and getopt starts afresh. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

#endif
