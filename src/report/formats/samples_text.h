/* The text form's tables of where samples fell. Each returns 0 or -ENOMEM. */
#ifndef TIM_REPORT_FORMATS_SAMPLES_TEXT_H
#define TIM_REPORT_FORMATS_SAMPLES_TEXT_H

#include "profile/tree.h"
#include "report/formats/terminal.h"

int tim_text_hot_functions(const struct tim_terminal *terminal, const struct tim_tree *tree);
int tim_text_hot_lines(const struct tim_terminal *terminal, const struct tim_tree *tree);

/* A note for each of the first few files whose code could not be named. `lead` starts each, and
 * `before` is written ahead of the first. Returns how many there are, or -ENOMEM. */
int tim_text_unnamed_files(const struct tim_terminal *terminal, const struct tim_profile *profile,
                           const char *before, const char *lead);

#endif
