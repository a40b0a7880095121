/* A component's description, to and from its record. */
#ifndef TIM_PROFILE_COMPONENT_RECORD_H
#define TIM_PROFILE_COMPONENT_RECORD_H

#include "base/arena.h"
#include "profile/format.h"

/* Fills zeroed memory, all but the tag and id, and returns the size. With NULL, only the size. */
size_t tim_component_record_write(struct tim_component_record *record,
                                  const struct timemory_component *component);

/* The description in `arena`, with defaults filled in. It does not point into the record.
 * Returns 0, -ENOMEM or -EBADMSG. */
int tim_component_record_read(const struct tim_component_record *record, size_t size,
                              struct tim_arena *arena, struct timemory_component **component);

/* The terminated string at *at, which moves past it. NULL if it does not end before `end`. */
const char *tim_take_string(const char **at, const char *end);

#endif
