/* jansson, loaded on demand. Only for a build that has its header. */
#ifndef TIM_SETTINGS_JANSSON_H
#define TIM_SETTINGS_JANSSON_H

#include <jansson.h>

#include "os/objects.h"

/* clang-format off */
#define TIM_JANSSON_FUNCTIONS(X) \
    X(json_loads) \
    X(json_delete) \
    X(json_object_get) \
    X(json_object_iter) \
    X(json_object_iter_next) \
    X(json_object_iter_key) \
    X(json_object_iter_value) \
    X(json_string_value) \
    X(json_real_value) \
    X(json_array_size) \
    X(json_array_get)
/* clang-format on */

struct tim_jansson {
    TIM_JANSSON_FUNCTIONS(TIM_FUNCTION_POINTER)
};

/* Returns NULL, or why it cannot. */
static inline const char *tim_jansson_load(struct tim_jansson *jansson)
{
    static const char *const names[] = { TIM_JANSSON_FUNCTIONS(TIM_FUNCTION_NAME) };

    return tim_objects_bind("libjansson.so.4", names, sizeof names / sizeof *names, jansson);
}

#endif
