/* /proc/<pid>/statm: the memory that a process has now. */
#include <errno.h>

#include "components/builtin.h"
#include "components/proc_file.h"
#include "os/pages.h"

/* The file's first numbers, which count pages. */
enum {
    MAPPED,
    RESIDENT,
    READINGS
};

static int parse_statm(struct tim_proc_file *file, int64_t *readings)
{
    const char *line = tim_proc_next_line(file);
    if (!line || !tim_proc_numbers(line, readings, READINGS))
        return -ENODATA;
    readings[MAPPED] *= (int64_t) tim_page_size();
    readings[RESIDENT] *= (int64_t) tim_page_size();
    return readings[MAPPED] ? 0 : -ESRCH; /* a zombie shows zeros */
}

static struct tim_proc_file statm = { .name = "statm",
                                      .parse = parse_statm,
                                      .text = &(char[2048]){ 0 } };

static int read_statm(int64_t *readings)
{
    return tim_proc_read(&statm, readings);
}

static const char *statm_unavailable(void)
{
    return tim_proc_unavailable(&statm);
}

#define FROM_STATM \
    TIM_SOURCE(read_statm, READINGS, TIM_LAYER_PROC_STATM), .unavailable = statm_unavailable

const struct tim_plain_component tim_component_page_rss = {
    .enumerator = TIMEMORY_PAGE_RSS_idx,
    .name = "page_rss",
    .description = "Change in resident memory",
    .tags = TIM_TAG_PROJECT TIM_TAG_MEMORY TIM_TAG_USAGE TIM_TAG_LINUX,
    TIM_CHANGE_OF(RESIDENT, MEMORY),
    FROM_STATM,
};

const struct tim_plain_component tim_component_virtual_memory = {
    .enumerator = TIMEMORY_VIRTUAL_MEMORY_idx,
    .name = "virtual_memory",
    .description = "Change in virtual memory",
    .tags = TIM_TAG_PROJECT TIM_TAG_MEMORY TIM_TAG_USAGE TIM_TAG_LINUX,
    TIM_CHANGE_OF(MAPPED, MEMORY),
    FROM_STATM,
};
