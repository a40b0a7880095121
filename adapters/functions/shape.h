/* What `timemory-run` asks about a function's code before it passes over a small one. */
#ifndef TIM_FUNCTIONS_SHAPE_H
#define TIM_FUNCTIONS_SHAPE_H

#include "file.h"

struct tim_shape {
    bool has_loop;
    bool calls_by_pointer;
};

struct tim_shape tim_shape_of(const struct tim_file *file, const struct tim_routine *routine);

#endif
