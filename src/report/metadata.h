/* metadata.json: the machine, the settings and the files of this run. */
#ifndef TIM_REPORT_METADATA_H
#define TIM_REPORT_METADATA_H

#include <time.h>

#include "base/emit.h"
#include "os/machine.h"

/* A list in which the files of one component follow each other. */
struct tim_written_file {
    const char *label;
    const char *kind; /* "json", "xml" or "text" */
    const char *path;
    bool is_flat_json;
    struct tim_written_file *next;
};

struct tim_metadata {
    struct tim_machine machine;
    struct tm launch;
    struct tim_written_file *files;
};

/* Fills all but `files`. It reads the system's files, the time zone among them, so call it before
 * opening a report: the host may have left only one descriptor free. */
void tim_metadata_gather(struct tim_metadata *metadata);
void tim_write_metadata(const struct tim_metadata *metadata, struct tim_emitter *out);
/* Its member "metadata" alone, for another file. */
void tim_write_metadata_member(const struct tim_metadata *metadata, struct tim_emitter *out);

#endif
