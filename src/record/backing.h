/* The file behind the recorder's memory, and the name under which the profile is kept. The caller
 * holds tim_lock. docs/architecture.md has the rules for where the file is. */
#ifndef TIM_RECORD_BACKING_H
#define TIM_RECORD_BACKING_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The first segment, zeroed: part of a new, still hidden file if one can be had, else NULL. */
void *tim_backing_create(size_t size);
/* Gives the file its name, once it holds a valid profile. */
void tim_backing_publish(void);
/* The next segment of the file. NULL if the file cannot grow, or without address space. */
void *tim_backing_extend(size_t size);
/* Whether the mapped file was put in the output folder, and whether nobody has removed it since. */
bool tim_backing_is_in_place(void);
bool tim_backing_is_still_in_place(void);
/* Whether the profile gets into the output folder only by being copied there. */
bool tim_backing_needs_checkpoints(void);
/* After the output folder has changed. */
void tim_backing_move(void);

/* Where the compact profile belongs. Returns 0 or a negative errno value. */
int tim_backing_destination(char path[PATH_MAX]);
/* Removes a copy, and returns false, if the output folder changed while it was being written. */
bool tim_backing_keep_copy(const char *path);
void tim_backing_close(void);
/* The compact profile is in place, so a mapped file elsewhere can go. */
void tim_backing_retire(void);
/* No profile is wanted: removes what was written. */
void tim_backing_discard(void);

#endif
