/* A few plain sentences on what stands out in a profile. docs/report.md has the rules. */
#ifndef TIM_REPORT_FORMATS_FINDINGS_H
#define TIM_REPORT_FORMATS_FINDINGS_H

#include "report/formats/format.h"

#define TIM_MOST_FINDINGS 8
#define TIM_FINDING_SIZE 1000

/* Valid UTF-8 without control characters. */
struct tim_findings {
    size_t count;
    char texts[TIM_MOST_FINDINGS][TIM_FINDING_SIZE];
};

/* From all rows of the components that the report shows. Returns 0 or -ENOMEM. */
int tim_findings_draw(struct tim_findings *findings, const struct tim_report *report);

#endif
