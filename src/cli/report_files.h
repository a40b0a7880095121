/* `timemory report --write-files`: the 3.3 files that a job did not live to write. */
#ifndef TIM_CLI_REPORT_FILES_H
#define TIM_CLI_REPORT_FILES_H

#include "profile/profile.h"

/* If `folder` is empty, they go to the output folder that `input` is in. False after a message. */
bool tim_report_write_files(const struct tim_profile *profile, const char *input,
                            const char *folder);

#endif
