/* A plug-in: how much fuller the working directory's file system gets in each region.
 *
 *     TIMEMORY_PLUGINS=./disk_used.so TIMEMORY_COMPONENTS=wall_clock,disk_used ./heat */
#include <errno.h>
#include <sys/statvfs.h>

#include <timemory/component.h>

static int read_used(int64_t *readings)
{
    struct statvfs disk;
    if (statvfs(".", &disk) != 0)
        return -errno;
    readings[0] = (int64_t) (disk.f_blocks - disk.f_bfree) * (int64_t) disk.f_frsize;
    return 0;
}

static const struct timemory_component disk_used = {
    .size = sizeof disk_used,
    .name = "disk_used",
    .description = "Growth of the data on this file system",
    .tags = "category::io",
    .values = &(const struct timemory_value){ .quantity = TIMEMORY_QUANTITY_MEMORY },
    .value_count = 1,
    .read = read_used,
};
TIMEMORY_REGISTER_COMPONENT(disk_used);
