#ifndef TIM_REPORT_FORMATS_SIDE_BY_SIDE_H
#define TIM_REPORT_FORMATS_SIDE_BY_SIDE_H

#include "report/formats/format.h"
#include "report/formats/text_table.h"

/* Whether several components were named, and nothing asks for tables of their own. */
bool tim_report_is_side_by_side(const struct tim_report *report);
/* One table with a column for each of their values. Returns 0 or -ENOMEM. */
int tim_text_side_by_side(const struct tim_terminal *terminal, const struct tim_report *report,
                          struct tim_table_marks *marks);

#endif
