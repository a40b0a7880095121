/* The --timemory-* options of a program's command line. */
#ifndef TIM_SETTINGS_ARGUMENTS_H
#define TIM_SETTINGS_ARGUMENTS_H

#include "settings/batch.h"

/* Takes the options out of `argv`, reads the config files that they name and adds the others to
 * `batch`. Returns 0, or -EINVAL after a warning. */
int tim_arguments_parse(int *argc, char **argv, struct tim_batch *batch);

#endif
