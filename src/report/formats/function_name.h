#ifndef TIM_REPORT_FORMATS_FUNCTION_NAME_H
#define TIM_REPORT_FORMATS_FUNCTION_NAME_H

#include "base/label.h"
#include "report/formats/terminal.h"

/* Like tim_terminal_write, which would cut a long C++ name's middle, where the function's own name
 * is. This gives up the template arguments first, and then the parameters. */
int tim_terminal_write_function(const struct tim_terminal *terminal, const struct tim_label *name,
                                int room);

#endif
