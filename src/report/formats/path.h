/* A walk in pre-order that knows the labels from the outermost region down. */
#ifndef TIM_REPORT_FORMATS_PATH_H
#define TIM_REPORT_FORMATS_PATH_H

#include "base/emit.h"
#include "profile/tree.h"

/* All zero to begin with. */
struct tim_path {
    TIM_ARRAY(const struct tim_label *) labels;
};

/* As tim_tree_next. The walk also ends at an error of `out`, and a lack of memory becomes one. Its
 * end frees the path. */
uint32_t tim_path_next(struct tim_path *path, const struct tim_tree *tree, uint32_t row,
                       struct tim_emitter *out);

/* "path": [...] */
void tim_json_path(struct tim_emitter *out, const struct tim_path *path);
/* Joined by semicolons, as flamegraph.pl reads them. */
void tim_folded_path(struct tim_emitter *out, const struct tim_path *path);

#endif
