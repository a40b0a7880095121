/* The files of `timemory-run -C`: a function's name on each line, after `!` to leave it out. */
#ifndef TIM_FUNCTIONS_COLLECTIONS_H
#define TIM_FUNCTIONS_COLLECTIONS_H

#include "adapter.h"

/* `paths` has one on each line. False after a warning. */
bool tim_collections_read(const char *paths);
bool tim_collections_include_any(void);
/* A C++ name is also found without its parameters. */
bool tim_collections_include(const char *name);
bool tim_collections_exclude(const char *name);

#endif
