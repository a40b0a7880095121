/* metadata.json: the machine, the settings and the files of this run. */
#ifndef TIM_REPORT_METADATA_H
#define TIM_REPORT_METADATA_H

#include "base/emit.h"

/* A list in which the files of one component follow each other. */
struct tim_written_file {
    const char *label;
    const char *kind; /* "json" or "text" */
    const char *path;
    struct tim_written_file *next;
};

void tim_write_metadata(const struct tim_written_file *files, struct tim_emitter *out);

#endif
