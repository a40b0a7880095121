/* Summaries: what remains of a large launch's ranks. Their size depends on the rows alone. */
#ifndef TIM_PROFILE_SUMMARY_H
#define TIM_PROFILE_SUMMARY_H

#include "profile/profile.h"
#include "profile/summary_format.h"

struct tim_summary_row {
    const struct tim_summary_row_record *record;
    const struct timemory_component *component;
    const struct tim_label *label;
    const struct tim_summary_bucket *buckets;
    size_t bucket_count;
};

/* summary_read.c. Checks the record that follows `earlier` rows. Returns NULL, or what is wrong. */
const char *tim_summary_row_read(struct tim_summary_row *rows, size_t earlier, size_t size);

/* summary_write.c. Appends a chunk with one image for all of the profile's processes. Returns 0,
 * -ENOMEM, or -ENOTSUP if they have samples, intervals, events or a row for each lap. */
int tim_summary_write(tim_bytes *out, const struct tim_profile *profile);

#endif
