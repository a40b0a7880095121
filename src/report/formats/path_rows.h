/* A tree that has only rows, one for each path of labels, in which other trees are lined up. */
#ifndef TIM_REPORT_FORMATS_PATH_ROWS_H
#define TIM_REPORT_FORMATS_PATH_ROWS_H

#include "base/map.h"
#include "profile/tree.h"

/* The row of this name below `parent`, which is added if it is new; 0 without memory. The tree must
 * have its root. `labels` and `places` are its index, and start empty. */
uint32_t tim_path_row_add(struct tim_tree *tree, struct tim_labels *labels, struct tim_map *places,
                          uint32_t parent, const char *text, size_t length);
/* 0 if there is none. */
uint32_t tim_path_row_find(struct tim_labels *labels, const struct tim_map *places, uint32_t parent,
                           const char *text, size_t length);

#endif
