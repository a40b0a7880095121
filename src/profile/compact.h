#ifndef TIM_PROFILE_COMPACT_H
#define TIM_PROFILE_COMPACT_H

#include "profile/profile.h"

/* Writes the recorder's own image, which may be in use, without its scratch bytes and free space.
 * The file appears whole in place of any older one, or not at all.
 * Returns 0 or a negative errno value. */
int tim_profile_write_compact(const char *path, const struct tim_span *spans, size_t count);
/* The same for the file that a dead process had mapped. */
int tim_profile_write_posthumous(const char *path, const struct tim_span *image);
/* Appends it as a finished image to the chunks of a merged file. */
int tim_profile_pack(tim_bytes *out, const struct tim_span *spans, size_t count);

#endif
