/* The source file of each function, from the object's debug information. */
#ifndef TIM_FUNCTIONS_SOURCES_H
#define TIM_FUNCTIONS_SOURCES_H

#include "file.h"

/* Loads libdw, so not while the loader's list is held. Without this call, no source is found. */
void tim_sources_prepare(void);
/* Sets `source` in the object's routines. The result, which may be NULL, holds the names. */
void *tim_sources_find(struct tim_object *object, const struct tim_file *file);
void tim_sources_free(void *sources);

#endif
