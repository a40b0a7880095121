/* The reports of timemory 3.3: tables on stdout and the files beside them. */
#ifndef TIM_REPORT_VIEWS_H
#define TIM_REPORT_VIEWS_H

#include <timemory/unstable.h>

#include "base/emit.h"
#include "profile/profile.h"

struct tim_views_request {
    const char *folder; /* where the files go, without a final slash */
    const char *prefix; /* what tim_output_prefix gave */
    /* Another process owns the plain names, so every file's stem ends in -<pid>. */
    bool shares_folder;
    bool components;   /* false: only metadata.json and functions.json */
    int stdout_fd;     /* negative: print nothing */
    bool hides_tables; /* so that only measurements for CDash go there */
};

/* Writes what the output settings ask for. A file that fails gets a warning and the rest are still
 * tried, with one descriptor open at a time. Returns 0 or the first negative errno value. */
int tim_views_write(const struct tim_profile *profile, const struct tim_views_request *request);
/* What one of those files would hold, or nothing if the component has no rows. */
int tim_views_render(const struct tim_profile *profile, const struct timemory_component *component,
                     enum timemory_rendering rendering, struct tim_emitter *out);

#endif
