/* An actor for the tests of reports. Beyond the words of actor.h:
 *
 *   vN              push "level" N times    cN     read and write N bytes
 *   L               use the locale          F      go on in a forked child
 *   .               finalize                D      use up all descriptors but one
 *   !               write a report into "mid" */
#include <fcntl.h>
#include <locale.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define ACTS_CPU_TIME false
#include "actor.h"

static void copy_bytes(size_t size)
{
    char *bytes = malloc(size);
    int fd = open("/dev/zero", O_RDWR);
    CHECK(read(fd, bytes, size) == (ssize_t) size && write(fd, bytes, size) == (ssize_t) size);
    close(fd);
    free(bytes);
}

static void leave_one_descriptor(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 32 }) == 0);
    while (dup(STDERR_FILENO) >= 0)
        continue;
    close(31);
}

static void leave_to_child(void)
{
    int status;
    pid_t child = fork();
    if (child != 0) {
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        exit(0);
    }
}

static bool act_other(const char *word)
{
    struct timemory_report_options options = { sizeof options, "mid" };
    switch (word[0]) {
    case '!':
        CHECK(timemory_write_report(&options) == 0);
        break;
    case 'v':
        for (long levels = atol(word + 1); levels > 0; levels--)
            timemory_push_region("level");
        break;
    case 'c':
        copy_bytes((size_t) atol(word + 1));
        break;
    case 'L':
        CHECK(setlocale(LC_ALL, ""));
        break;
    case 'F':
        leave_to_child();
        break;
    case '.':
        timemory_finalize_library();
        break;
    case 'D':
        leave_one_descriptor();
        break;
    default:
        return false;
    }
    return true;
}
