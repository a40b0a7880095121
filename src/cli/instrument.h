/* The parts of `timemory-run`. Those that return false have said why. */
#ifndef TIM_CLI_INSTRUMENT_H
#define TIM_CLI_INSTRUMENT_H

#include <stdbool.h>

#include "base/arena.h"

#define TIM_INSTRUMENT_PROGRAM "timemory-run"

enum tim_instrument_option {
#define OPTION(id, ...) TIM_OPTION_##id,
#include "cli/instrument_options.def"
#undef OPTION
    TIM_OPTION_COUNT
};

typedef TIM_ARRAY(char *) tim_words;

struct tim_instrument {
    bool is_given[TIM_OPTION_COUNT];
    tim_words values[TIM_OPTION_COUNT];
    char **command; /* what follows --, ended by NULL */
};

/* instrument_options.c. Reading returns -1 to go on, or an exit status. */
int tim_instrument_read_options(struct tim_instrument *request, int argc, char **argv);
const char *tim_instrument_option_name(enum tim_instrument_option option);

static inline const char *tim_instrument_last(const struct tim_instrument *request,
                                              enum tim_instrument_option option)
{
    const tim_words *values = &request->values[option];
    return values->count ? values->items[values->count - 1] : NULL;
}

/* instrument_orders.c. Finding makes the paths of collections and libraries absolute. */
bool tim_instrument_find_files(struct tim_instrument *request);
bool tim_instrument_set_environment(const struct tim_instrument *request);

/* instrument_launcher.c */
bool tim_instrument_write_launcher(const struct tim_instrument *request);

/* instrument_listing.c */
bool tim_instrument_list(const struct tim_instrument *request);

#endif
