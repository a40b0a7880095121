/* timemory 3.3's files as inputs of the command. */
#ifndef TIM_CLI_IMPORTS_H
#define TIM_CLI_IMPORTS_H

#include "profile/profile.h"

bool tim_has_3_3_ending(const char *path);
/* Whether a file of this name in a 3.3 folder holds a component's rows. */
bool tim_is_3_3_file_name(const char *name);
/* Equal for the flat, the tree and the XML file of one component, which hold the same laps. */
uint64_t tim_3_3_stem(const char *path);
/* Of such files the lowest is read. The tree keeps ranks apart. */
int tim_3_3_preference(const char *path);

/* False with the profile's `problem` set. */
bool tim_profile_add_3_3_file(struct tim_profile *profile, const char *path);

#endif
