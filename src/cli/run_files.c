#include "cli/run.h"

#include "base/log.h"
#include "os/file.h"

void tim_run_write_record(struct tim_run *run)
{
    (void) run;
}

void tim_run_collect_profiles(const struct tim_run *run)
{
    tim_folder_remove(run->notes);
}

void tim_run_summarize(const struct tim_run *run)
{
    tim_inform("more: timemory report %s", run->folder);
}
