/* What comes before the tables, in any markup. Both return 0 or -ENOMEM. */
#ifndef TIM_REPORT_FORMATS_HEADING_H
#define TIM_REPORT_FORMATS_HEADING_H

#include "report/formats/format.h"
#include "report/formats/terminal.h"

/* What was run, and what is missing from its profile. */
int tim_text_heading(const struct tim_terminal *terminal, const struct tim_report *report);
int tim_text_findings(const struct tim_terminal *terminal, const struct tim_report *report);

#endif
