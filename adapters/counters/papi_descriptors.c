#include "counters/papi_descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters/perf_open.h"

#define EVENT_LINK "anon_inode:[perf_event]"

bool tim_papi_opening_begin(struct tim_papi_opening *opening)
{
    *opening = (struct tim_papi_opening){ 0 };
    int limit = tim_descriptor_limit();
    int lowest = tim_descriptor_lowest(limit);
    int fd = tim_perf_open_dummy();
    if (fd < 0) /* other kinds of event may need none */
        return fd != -EMFILE && fd != -ENFILE;
    tim_descriptor_identify(fd, &opening->earlier_id);
    while (fd >= 0 && fd < lowest && opening->filler_count < TIM_FIRST_DESCRIPTOR) {
        opening->fillers[opening->filler_count++] = fd;
        fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    tim_perf_close(fd);
    return fd >= 0 && fd < limit;
}

static bool is_event(DIR *folder, const char *name)
{
    char link[sizeof EVENT_LINK];
    return readlinkat(dirfd(folder), name, link, sizeof link) == sizeof link - 1 &&
           memcmp(link, EVENT_LINK, sizeof link - 1) == 0;
}

static int by_id(const void *first, const void *second)
{
    const struct tim_descriptor *left = first, *right = second;
    return (left->id > right->id) - (left->id < right->id);
}

void tim_papi_opening_end(struct tim_papi_opening *opening, struct tim_holder *holder,
                          bool has_overflow)
{
    while (opening->filler_count > 0)
        tim_perf_close(opening->fillers[--opening->filler_count]);
    DIR *folder = opening->earlier_id ? opendir("/proc/thread-self/fd") : NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = (int) strtol(entry->d_name, NULL, 10);
        uint64_t id;
        if ((has_overflow || fcntl(fd, F_GETFD) == 0) && is_event(folder, entry->d_name) &&
            tim_descriptor_identify(fd, &id) && id > opening->earlier_id &&
            tim_holder_add(holder, fd))
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    if (folder)
        closedir(folder);
    qsort(holder->descriptors, holder->descriptor_count, sizeof *holder->descriptors, by_id);
}
