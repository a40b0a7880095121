/* What the command line asks of `timemory report`. */
#ifndef TIM_CLI_REPORT_OPTIONS_H
#define TIM_CLI_REPORT_OPTIONS_H

#include <regex.h>

#include "cli/output.h"
#include "cli/span.h"
#include "report/formats/format.h"

struct tim_report_request {
    struct tim_report report;
    const struct tim_format *format;
    const char *output;
    const char *under;
    const char *files; /* the folder of --write-files, which may be empty */
    enum tim_colour_choice colour;
    bool all_runs;
    bool scaling;
    struct tim_span_request span;
    regex_t match;
    char components[1024];
};

/* Returns -1 to go on with the paths from optind, or an exit status. Either way, free `match` if
 * the shape points to it. */
int tim_report_read_options(struct tim_report_request *request, int argc, char **argv);
/* An option that would be ignored is refused: false after a message. */
bool tim_report_options_agree(const struct tim_report_request *request);

#endif
