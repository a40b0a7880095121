/* Reading timemory 3.3's flat and tree files, in JSON or XML. Each rank in one becomes an image, so
 * that it goes through the same merge as any profile. */
#ifndef TIM_REPORT_IMPORT_H
#define TIM_REPORT_IMPORT_H

#include "profile/profile.h"
#include "report/document.h"

struct tim_import {
    /* The files do not say how a component's values behave. NULL for one that is not known, whose
     * figures are then plain sums. */
    const struct timemory_component *(*describe)(const char *name, const void *context);
    const void *context;
    struct tim_document_limits limits;
};

/* False with the profile's `problem` set, and its processes as they were. */
bool tim_import_file(struct tim_profile *profile, const char *path,
                     const struct tim_import *import);

#endif
