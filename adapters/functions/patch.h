/* The jump at a function's entry, and the stub that it leads to. */
#ifndef TIM_FUNCTIONS_PATCH_H
#define TIM_FUNCTIONS_PATCH_H

#include "file.h"

/* What is known of the process's other threads. */
struct tim_threads {
    bool may_run_it; /* false if there are none, or they are stopped, or cannot know the object */
    const uintptr_t *stopped_at;
    size_t stopped_count;
};

/* Makes the stubs of all wanted functions, which are then waiting. */
void tim_patch_prepare(struct tim_object *object, const struct tim_file *file);
/* Writes the jumps that are safe now. Returns how many still wait. Safe in a signal handler. */
size_t tim_patch_install(struct tim_object *object, const struct tim_threads *threads);
/* Restores the function's bytes. Any thread, also in a signal handler. */
void tim_patch_remove(void *context, void *unused);
/* Whether the jumps are gone, since the same file has been loaded to the same place again. */
bool tim_patch_is_lost(const struct tim_object *object);

#endif
