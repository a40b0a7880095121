/* What the table and the chart say, so that they say the same. */
#ifndef TIM_REPORT_ROOFLINE_WORDS_H
#define TIM_REPORT_ROOFLINE_WORDS_H

#include "report/roofline/roofline.h"

struct tim_words {
    char text[64];
};

struct tim_remark_text {
    const char *key; /* in JSON */
    const char *sentence;
};

extern const struct tim_remark_text tim_remark_texts[TIM_REMARKS];

/* As in "12.3 GFLOP/s". */
struct tim_words tim_words_rate(double per_second, const char *unit);
struct tim_words tim_words_intensity(const struct tim_point_of_region *point);
/* "DRAM" or "compute". */
const char *tim_words_bound(const struct tim_roofline *roofline,
                            const struct tim_point_of_region *point);
struct tim_words tim_words_fraction(const struct tim_point_of_region *point);
/* "2.4x below", "at the roof", "at the plain roof" or "3.1x above: fits L2". */
struct tim_words tim_words_distance(const struct tim_point_of_region *point);
/* "2 threads", or "4 hosts of 8 threads". */
struct tim_words tim_words_team(const struct tim_roofline *roofline, const struct tim_team *team);
/* "fp64", or "peak" where precision plays no part. */
const char *tim_words_peak(const struct tim_roofline *roofline, enum tim_precision precision);
/* Where the work comes from. */
const char *tim_words_source(const struct tim_roofline *roofline);

#endif
