/* What is built from the other functions of this folder, and so is the same on every system. */
#include "os/file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/system.h"

const char *tim_path_leaf(const char *path)
{
    const char *leaf = path;
    for (; *path; path++)
        if (TIM_IS_PATH_SEPARATOR(*path))
            leaf = path + 1;
    return leaf;
}

ssize_t tim_file_read_text(const char *path, char *text, size_t size)
{
    text[0] = '\0';
    int fd = tim_file_open(path, O_RDONLY);
    if (fd < 0)
        return fd;
    ssize_t length = tim_file_read_at(fd, text, size - 1, 0);
    tim_file_close(fd);
    text[TIM_MAX(length, 0)] = '\0';
    return length;
}

/* Creates the folders above `path`, which is cut and mended in place, and counts the new ones. */
static int make_parents(char *path)
{
    int count = 0;
    int result = 0;
    for (char *slash = path + 1; *slash; slash++) {
        char separator = *slash;
        if (!TIM_IS_PATH_SEPARATOR(separator) || !slash[1] || TIM_IS_PATH_SEPARATOR(slash[1]))
            continue;
        *slash = '\0';
        int made = tim_folder_create_one(path);
        *slash = separator;
        /* The first failure below the last folder that exists is the one that explains. */
        if (made >= 0 || result >= 0)
            result = made;
        count += made > 0;
    }
    return result < 0 ? result : count;
}

int tim_folder_create(const char *path)
{
    int result = tim_path_has_planted_link(path) ? -TIM_PLANTED_LINK : tim_folder_create_one(path);
    if (result != -ENOENT || !path[0])
        return result;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int parents = make_parents(copy);
    result = parents < 0 ? parents : tim_folder_create_one(path);
    return result > 0 ? parents + result : result;
}

int tim_file_open_draft(const char *path, char draft[PATH_MAX])
{
    int folder_length = (int) (tim_path_leaf(path) - path);
    int fd = -EEXIST;
    for (int attempt = 0; attempt < 8 && (fd == -EEXIST || fd == -ENOENT); attempt++) {
        if (snprintf(draft, PATH_MAX, "%.*s.timemory-%d-%llx.tmp", folder_length, path,
                     (int) getpid(),
                     (unsigned long long) tim_clock_ns(CLOCK_REALTIME) + attempt) >= PATH_MAX)
            return -ENAMETOOLONG;
        if (tim_path_has_planted_link(draft))
            return -TIM_PLANTED_LINK;
        int made = fd == -ENOENT ? make_parents(draft) : 0;
        if (made < 0)
            return made;
        fd = tim_file_open(draft, O_RDWR | O_CREAT | O_EXCL);
    }
    return fd;
}

void tim_command_line(char *text, size_t size)
{
    ssize_t length = tim_arguments_read_at(text, size - 1, 0);
    text[TIM_MAX(length, 0)] = '\0';
    for (ssize_t i = 0; i + 1 < length; i++)
        text[i] = text[i] ? text[i] : ' ';
}
