/* Which files the paths stand for, so that a script can keep exactly those. */
#include <string.h>

#include "report/formats/format.h"

static int write_files(const struct tim_report *report, struct tim_emitter *out)
{
    for (const struct tim_source_file *file = report->files; file; file = file->next)
        tim_emit_bytes(out, file->path, strlen(file->path) + 1);
    return 0;
}

const struct tim_format tim_format_files = {
    .name = "files",
    .summary = "The names of the files that were read, for xargs -0",
    .is_binary = true,
    .write = write_files,
};
