/* Where output goes, from OUTPUT_PATH and its relatives. The functions return 0 or
 * -ENAMETOOLONG. */
#ifndef TIM_SETTINGS_PATHS_H
#define TIM_SETTINGS_PATHS_H

#include <limits.h>
#include <stdbool.h>

/* OUTPUT_PATH or its default, with placeholders filled in. It may be relative. */
int tim_output_folder(char folder[PATH_MAX]);

/* What comes between the folder's slash and a file's stem: the launch-time folder, if TIME_OUTPUT
 * is on, and OUTPUT_PREFIX. */
int tim_output_prefix(char prefix[PATH_MAX]);
/* The same from any pattern. */
int tim_expand_prefix(char prefix[PATH_MAX], const char *pattern, bool with_launch_time);

/* Any pattern, with its placeholders filled in. */
int tim_expand_path(char text[PATH_MAX], const char *pattern);

#endif
