/* What the command line asks of `timemory avail`. */
#ifndef TIM_CLI_AVAIL_OPTIONS_H
#define TIM_CLI_AVAIL_OPTIONS_H

#include "cli/catalogue.h"

/* Options that are on or off are bits of one word. The lowest are those of enum tim_detail. */
enum {
    TIM_AVAIL_COMPONENTS = TIM_ALL_DETAILS + 1,
    TIM_AVAIL_SETTINGS = TIM_AVAIL_COMPONENTS << 1,
    TIM_AVAIL_TAGS = TIM_AVAIL_COMPONENTS << 2,
    TIM_AVAIL_COUNTERS = TIM_AVAIL_COMPONENTS << 3,
    TIM_AVAIL_ALL_TABLES =
        TIM_AVAIL_COMPONENTS | TIM_AVAIL_SETTINGS | TIM_AVAIL_TAGS | TIM_AVAIL_COUNTERS,
    TIM_AVAIL_EVERYTHING = TIM_AVAIL_COMPONENTS << 4,
    TIM_AVAIL_BRIEF = TIM_AVAIL_COMPONENTS << 5,
    TIM_AVAIL_IGNORE_CASE = TIM_AVAIL_COMPONENTS << 6,
    TIM_AVAIL_HIGHLIGHT = TIM_AVAIL_COMPONENTS << 7,
    TIM_AVAIL_ALPHABETICAL = TIM_AVAIL_COMPONENTS << 8,
    TIM_AVAIL_MARKDOWN = TIM_AVAIL_COMPONENTS << 9,
    TIM_AVAIL_DEBUG = TIM_AVAIL_COMPONENTS << 10,
};

struct tim_avail_request {
    const char *command;
    unsigned bits;
    unsigned mentioned; /* the bits that an option turned on or off */
    bool is_program;    /* called by its 3.3 name */
    bool starter_config;
    bool help;
    int line_limit; /* -1 unless given */
    int cell_limit; /* likewise */
    const char *output;
    const char **patterns; /* room for every argument */
    size_t pattern_count;
};

/* False after a message. */
bool tim_avail_read_options(struct tim_avail_request *request, int argc, char **argv);
/* Adds what options imply, unless the user has said otherwise. */
unsigned tim_avail_chosen_bits(const struct tim_avail_request *request);
void tim_avail_print_help(const char *command);

#endif
