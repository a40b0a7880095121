/* Settings by name, and the program's own metadata. Any thread; not for signal handlers.
 *
 * A name is spelt as TIMEMORY_TIMING_UNITS, timing_units or timemory-timing-units. The switches
 * <label>_enabled and tag_<family>_<name> are settings too. Failures are explained on stderr. */
#ifndef TIMEMORY_SETTINGS_H
#define TIMEMORY_SETTINGS_H

#include <stddef.h>
#include <stdint.h>

#include "timemory/linkage.h"

TIMEMORY_BEGIN_DECLARATIONS

/* The value as text that stays valid, with flags as "true" or "false"; NULL for an unknown name. */
TIMEMORY_FUNCTION(const char *, timemory_setting_get, (const char *name), return NULL)
/* After initialization this overrides the environment; before it, it is a default that the
 * environment overrides. NULL takes it back. Returns 0, -ENOENT or -EINVAL. */
TIMEMORY_FUNCTION(int, timemory_setting_set, (const char *name, const char *value), return 0)

/* Applies the --timemory-* options, which override the environment, and takes them out of `argv`.
 * Returns 0, or -EINVAL if one was wrong; the others still apply. */
TIMEMORY_FUNCTION(int, timemory_settings_parse_arguments, (int *argc, char **argv), return 0)
/* Reads one more config file. Returns 0 or a negative errno value. */
TIMEMORY_FUNCTION(int, timemory_settings_read_file, (const char *path), return 0)

/* Adds to `info` in metadata.json, or replaces a key. Return 0 or a negative errno value. */
TIMEMORY_FUNCTION(int, timemory_metadata_set_text, (const char *key, const char *value), return 0)
TIMEMORY_FUNCTION(int, timemory_metadata_set_integer, (const char *key, int64_t value), return 0)
TIMEMORY_FUNCTION(int, timemory_metadata_set_real, (const char *key, double value), return 0)

TIMEMORY_END_DECLARATIONS

#endif
