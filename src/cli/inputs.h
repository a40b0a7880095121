/* From the paths that a user names to a profile. */
#ifndef TIM_CLI_INPUTS_H
#define TIM_CLI_INPUTS_H

#include <glob.h>
#include <limits.h>

#include "profile/profile.h"

/* The output folders here of programs that were not given one. False if there are none. */
bool tim_find_default_folders(glob_t *found);

struct tim_inputs {
    struct tim_profile profile;    /* processes in order of their start */
    struct tim_source_file *files; /* those that were read, in order */
    size_t older_runs;             /* passed over for a newer one in the same folder */
    size_t failures;               /* paths and files that could not be read; each got a message */
};

/* A path is an output folder or its `runs` folder, a run's folder, a .tim file, or a file or
 * folder of timemory 3.3. The first two stand for their newest run, or with `all_runs` for every
 * one. A file counts once however often it is named, and a bad one does not keep the others out.
 * Free the profile afterwards. */
void tim_inputs_read(struct tim_inputs *inputs, char *const *paths, size_t count, bool all_runs);

/* The first file of the run that a path stands for, without reading it. False after a message. */
bool tim_inputs_find_file(char file[PATH_MAX], const char *path);

bool tim_is_profile_name(const char *name);

#endif
