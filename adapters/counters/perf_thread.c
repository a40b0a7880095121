#include "counters/perf_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/adapter.h"
#include "counters/perf_open.h"

#ifdef __x86_64__
static uint64_t read_counter(uint32_t number)
{
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t) high << 32 | low;
}

static uint64_t read_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static bool read_page(const struct perf_event_mmap_page *page, struct tim_perf_count *count)
{
    return page &&
           tim_perf_read_page(page, (struct tim_perf_processor){ read_counter, read_ticks }, count);
}
#else
static bool read_page(const struct perf_event_mmap_page *page, struct tim_perf_count *count)
{
    (void) page, (void) count;
    return false;
}
#endif

void tim_perf_thread_close(struct tim_perf_thread *self)
{
    tim_holders_lock();
    for (size_t i = 0; i < TIM_MOST_EVENTS; i++) {
        if (self->pages[i])
            munmap(self->pages[i], (size_t) getpagesize());
        self->pages[i] = NULL;
    }
    tim_holder_close(&self->holder);
    tim_holders_unlock();
}

/* Takes over `fd`. Returns its new number, or a negative errno value. */
static int keep(struct tim_holder *holder, int fd)
{
    int limit = tim_descriptor_limit();
    int lowest = tim_descriptor_lowest(limit);
    if (fd < lowest) {
        int moved = fcntl(fd, F_DUPFD_CLOEXEC, lowest);
        tim_perf_close(fd);
        fd = moved;
    }
    if (fd >= 0 && fd < limit && tim_holder_add(holder, fd))
        return fd;
    tim_perf_close(fd);
    return -EMFILE;
}

/* A mapping keeps its event alive, so only a leader also needs a descriptor. Mappings count as
 * locked memory, though, and may be refused. */
static int open_group(struct tim_perf_thread *self, const struct tim_perf_plan *plan, size_t number)
{
    const struct tim_perf_group *group = &plan->groups[number];
    self->leaders[number] = &self->holder.descriptors[self->holder.descriptor_count];
    int leader = -1;
    for (size_t i = 0; i < group->size; i++) {
        const struct tim_perf_event *event = &plan->events[group->members[i]];
        int fd = tim_perf_open_member(event, leader);
        if (fd < 0)
            return fd;
        void *page = i == 0 && (event->attr.type == PERF_TYPE_SOFTWARE || plan->avoids_rdpmc)
                         ? MAP_FAILED
                         : mmap(NULL, (size_t) getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
        self->pages[group->members[i]] = page == MAP_FAILED ? NULL : page;
        if (i > 0 && page != MAP_FAILED)
            tim_perf_close(fd);
        else if ((fd = keep(&self->holder, fd)) < 0)
            return fd;
        leader = i == 0 ? fd : leader;
    }
    return syscall(SYS_ioctl, (long) leader, PERF_EVENT_IOC_ENABLE, 0L) == 0 ? 0 : -errno;
}

static int open_groups(struct tim_perf_thread *self, const struct tim_perf_plan *plan)
{
    tim_holders_lock();
    tim_perf_thread_close(self);
    int error = 0;
    for (size_t i = 0; i < plan->group_count && !error; i++)
        error = open_group(self, plan, i);
    if (error)
        tim_perf_thread_close(self);
    else
        tim_holder_begin_series(&self->holder);
    tim_holders_unlock();
    return error;
}

static bool read_group(struct tim_perf_thread *self, const struct tim_perf_group *group,
                       const struct tim_descriptor *leader)
{
    size_t done = 0;
    while (done < group->size &&
           read_page(self->pages[group->members[done]], &self->latest[group->members[done]]))
        done++;
    if (done == group->size)
        return true;

    /* Reading a descriptor that has become the program's would take its data, or block. */
    struct tim_perf_group_reading reading;
    if (!tim_descriptor_may_be_read(leader) ||
        syscall(SYS_read, (long) leader->fd, &reading, sizeof reading) <= 0 ||
        reading.size != group->size)
        return false;
    for (size_t i = 0; i < group->size; i++)
        self->latest[group->members[i]] =
            (struct tim_perf_count){ reading.counts[i], reading.enabled, reading.running };
    return true;
}

static bool read_groups(struct tim_perf_thread *self, const struct tim_perf_plan *plan)
{
    struct rusage usage;
    if (plan->takes_switches_from_rusage) {
        if (getrusage(RUSAGE_THREAD, &usage) != 0)
            return false;
        self->latest[plan->switches].count = (uint64_t) (usage.ru_nvcsw + usage.ru_nivcsw);
    }
    for (size_t i = 0; i < plan->group_count; i++)
        if (!read_group(self, &plan->groups[i], self->leaders[i]))
            return false;
    return true;
}

int tim_perf_thread_read(struct tim_perf_thread *self, const struct tim_perf_plan *plan)
{
    if (self->holder.series && read_groups(self, plan))
        return 0;
    int error = open_groups(self, plan);
    if (error) {
        tim_recorder()->warn("perf_event misses laps of a thread: %s", tim_perf_explain(error));
        return -ENOMSG;
    }
    read_groups(self, plan); /* takes the page faults of a first reading */
    return read_groups(self, plan) ? 0 : -EIO;
}
