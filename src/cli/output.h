/* Where a subcommand's result goes: stdout, or the file that -o names. */
#ifndef TIM_CLI_OUTPUT_H
#define TIM_CLI_OUTPUT_H

#include "base/emit.h"

struct tim_output {
    struct tim_emitter emitter;
    const char *name;
    int own_fd; /* negative unless a device, pipe or link was opened in place */
    int width;  /* in columns: the terminal's, else COLUMNS, else 100 */
};

/* NULL and "-" are stdout. Both return false after a message. A file is replaced only if `error`,
 * the writer's negative errno value, is 0. A reader that has stopped reading is no failure.
 * -ECANCELED has had its message. */
bool tim_output_open(struct tim_output *output, const char *path);
bool tim_output_close(struct tim_output *output, int error);

/* Unless it is there already. False if it does not fit. */
bool tim_output_add_extension(char path[PATH_MAX], const char *extension);
/* For a file that is written only after a run. Creates nothing. False after a message. */
bool tim_output_can_write(const char *path);

enum tim_colour_choice {
    TIM_COLOUR_AUTO, /* on a terminal, unless NO_COLOR is set or TERM is dumb */
    TIM_COLOUR_ALWAYS,
    TIM_COLOUR_NEVER,
};

/* The value of --color. False after a message. */
bool tim_choose_colour(const char *typed, enum tim_colour_choice *choice);
bool tim_output_has_colour(const struct tim_output *output, enum tim_colour_choice choice);

/* As in `width` above, for any descriptor. */
int tim_output_width(int fd);

/* Quoted where a shell needs that. For a terminal, control characters get the quotes of bash and
 * zsh, so that they never reach it. */
void tim_emit_shell_word(struct tim_emitter *out, const char *word, bool for_terminal);

#endif
