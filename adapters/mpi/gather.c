/* Every rank's bytes for rank 0, when the program asks. Some ranks may never ask, and whatever MPI
 * was given then would stay pending, and match one of the program's own calls. So the bytes go
 * through files. A rank's file is there only while it waits, and rank 0 removes it to end that. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapter.h"

struct meeting {
    const char *folder;
    const char *run;
    double start;
    double timeout;
};

static int name_file(char path[PATH_MAX], const struct meeting *meeting, int rank, const char *end)
{
    int length =
        snprintf(path, PATH_MAX, "%s/.get-%s-%d%s", meeting->folder, meeting->run, rank, end);
    return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

/* Opening the folder makes NFS forget what it knew of it. */
static int await_file(const struct meeting *meeting, const char *path, bool is_there)
{
    while ((access(path, F_OK) == 0) != is_there) {
        if (!tim_keeps_waiting(meeting->start, meeting->timeout))
            return -ETIMEDOUT;
        int has_message; /* another rank may first need one of ours to make progress */
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
        int folder = open(meeting->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder >= 0)
            close(folder);
    }
    return 0;
}

static int offer(const struct meeting *meeting, int rank, const void *bytes, size_t size)
{
    char draft[PATH_MAX], path[PATH_MAX];
    if (name_file(draft, meeting, rank, ".new") < 0 || name_file(path, meeting, rank, "") < 0)
        return -ENAMETOOLONG;
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return -errno;
    bool is_written = size == 0 || fwrite(bytes, size, 1, file) == 1;
    is_written = fclose(file) == 0 && is_written && rename(draft, path) == 0;
    int result = is_written ? await_file(meeting, path, false) : -errno;
    if (result < 0)
        unlink(is_written ? path : draft);
    return result;
}

/* Appends a rank's bytes to `all`. */
static int take(const struct meeting *meeting, int rank, char **all, size_t *size)
{
    char path[PATH_MAX];
    int result = name_file(path, meeting, rank, "");
    if (result < 0 || (result = await_file(meeting, path, true)) < 0)
        return result;
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? -ETIMEDOUT : -errno;
    struct stat status;
    char *more = fstat(fileno(file), &status) == 0
                     ? realloc(*all, *size + (size_t) status.st_size + 1)
                     : NULL;
    if (more) {
        size_t count = fread(more + *size, 1, (size_t) status.st_size, file);
        *all = more;
        *size += count;
        result = count == (size_t) status.st_size ? 0 : -EIO;
    }
    fclose(file);
    unlink(path);
    return more ? result : -ENOMEM;
}

int tim_gather(int rank, int ranks, const struct timemory_gathering *gathering)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&one_at_a_time);
    struct meeting meeting = { gathering->folder, gathering->run, tim_seconds(),
                               tim_recorder()->merge_timeout() };
    char *all = NULL;
    size_t size = 0;
    int error = rank ? offer(&meeting, rank, gathering->bytes, gathering->size) : 0;
    for (int other = 1; rank == 0 && other < ranks && !error; other++)
        error = take(&meeting, other, &all, &size);
    pthread_mutex_unlock(&one_at_a_time);
    if (error)
        tim_recorder()->warn("these results are of rank %d alone: %s", rank,
                             error == -ETIMEDOUT
                                 ? "not all ranks asked within TIMEMORY_MPI_TIMEOUT, or they do "
                                   "not share the output folder"
                                 : strerror(-error));
    int result = error || !size ? 0 : gathering->sink(gathering->context, all, size);
    free(all);
    return result;
}
