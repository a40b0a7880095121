/* The cost of I/O calls under TIMEMORY_IO. Each line after a measured one is the call itself, with
 * the hooks in place but collection paused. */
#include <fcntl.h>
#include <unistd.h>

#include <timemory/settings.h>

#include "rounds.h"

static FILE *stream;

LOOP(floor_one, ONE_NAME, FLOOR, FLOOR)

static void characters(void)
{
    for (int i = 0; i < REGIONS; i++)
        fputc('x', stream);
}

static void writes(void)
{
    int fd = fileno(stream);
    for (int i = 0; i < REGIONS; i++)
        if (write(fd, "x", 1) != 1)
            exit(1);
}

static void opens(void)
{
    for (int i = 0; i < REGIONS / 20; i++)
        close(open("/dev/null", O_RDONLY));
}

static const struct workload workloads[] = {
    { "fputc", "-", .loops = { floor_one, characters } },
    { "  paused", "-", .loops = { floor_one, characters }, .paused = true },
    { "write", "-", .loops = { floor_one, writes } },
    { "  paused", "-", .loops = { floor_one, writes }, .paused = true },
    { "A twentieth of an open and a close", "-", .loops = { floor_one, opens } },
    { "  paused", "-", .loops = { floor_one, opens }, .paused = true },
};

int main(int argc, char **argv)
{
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    timemory_init_library(argc, argv);
    stream = fopen("/dev/null", "w");
    if (!stream || timemory_setting_set("IO", "on") != 0)
        return 1;
    compare("One I/O call on /dev/null", workloads, sizeof workloads / sizeof *workloads);
    return 0;
}
