#include "cli/mapped.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* One for each program that the process has been, of those that are still there. */
#define MOST_NAMES 16

int tim_find_mapped(char path[PATH_MAX], pid_t pid)
{
    snprintf(path, PATH_MAX, "/proc/%d/maps", (int) pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return -errno;
    /* A forked child still has its parent's, so the name must end in -<pid>-<n>.tim. */
    char own[32];
    snprintf(own, sizeof own, "-%d-", (int) pid);
    char *line = NULL;
    size_t room = 0;
    int result = -ENOENT;
    while (result < 0 && getline(&line, &room, maps) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *name = strchr(line, '/');
        int64_t started_ns;
        if (name && strstr(line, " rw-s ") && strstr(strrchr(name, '/'), own) &&
            strstr(name, ".tim") && snprintf(path, PATH_MAX, "%s", name) < PATH_MAX &&
            tim_profile_peek_start(path, &started_ns) == 0)
            result = 0;
    }
    free(line);
    fclose(maps);
    return result;
}

/* Anyone can put a file into /dev/shm, so the owner must match too. */
static bool is_original(const char *path, uid_t owner, const struct tim_process *process)
{
    struct stat status;
    int64_t started_ns;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == owner &&
           tim_profile_peek_start(path, &started_ns) == 0 && started_ns == process->started_ns;
}

bool tim_find_original(char path[PATH_MAX], const char *checkpoint,
                       const struct tim_process *process)
{
    struct stat copy;
    if (process->fate == TIM_FATE_UNKNOWN || stat(checkpoint, &copy) != 0)
        return false;
    const char *live = getenv("TIMEMORY_LIVE_PATH");
    for (int n = 0; n < MOST_NAMES; n++) {
        snprintf(path, PATH_MAX, TIM_NODE_LOCAL_FOLDER "/timemory-%s-%s-%d-%d.tim", process->run,
                 process->host, process->pid, n);
        if (is_original(path, copy.st_uid, process))
            return true;
        if (live && *live &&
            snprintf(path, PATH_MAX, "%s/runs/%s/%s-%d-%d.tim", live, process->run, process->host,
                     process->pid, n) < PATH_MAX &&
            is_original(path, copy.st_uid, process))
            return true;
    }
    return process->fate == TIM_FATE_RUNNING && tim_find_mapped(path, process->pid) == 0 &&
           is_original(path, copy.st_uid, process);
}
