/* What the formats share in showing sampled stacks. */
#ifndef TIM_REPORT_FORMATS_SAMPLES_H
#define TIM_REPORT_FORMATS_SAMPLES_H

#include "profile/hotspots.h"
#include "profile/tree.h"

/* Visits each file whose code could not be named, once. Returns 0 or -ENOMEM. */
int tim_each_unnamed_file(const struct tim_profile *profile,
                          void (*visit)(const struct tim_code_file *file, void *context),
                          void *context);

/* Puts the largest siblings first, and unlinks the rows below 1 % of all the samples, or below up
 * to 10 % if that leaves too many to read. Returns how many it unlinked, or -ENOMEM. */
int tim_keep_largest_rows(struct tim_tree *tree, int *least_percent);

/* The texts of lines of source. */
struct tim_source_lines {
    const char **texts; /* for each spot, without indentation; NULL where it is not at hand */
    struct tim_arena arena;
};

/* For the first `count` spots, reading each file once. A file that was changed after the first
 * process started may have other lines by now, and is not used. Free the arena afterwards. */
int tim_source_lines_read(struct tim_source_lines *lines, const struct tim_profile *profile,
                          const struct tim_hotspot *spots, size_t count);

#endif
