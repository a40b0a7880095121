#include "os/tool.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODE (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

/* Empty unless the loader knows us by a relative name, which a chdir would make useless. */
static char own_file[PATH_MAX];

__attribute__((constructor(101))) static void note_own_file(void)
{
    int saved_errno = errno;
    Dl_info library;
    if (dladdr(own_file, &library) && library.dli_fname[0] != '/' &&
        strchr(library.dli_fname, '/') && !realpath(library.dli_fname, own_file))
        own_file[0] = '\0';
    errno = saved_errno;
}

static bool is_in_folder_of(const char *neighbour, const char *file, char path[PATH_MAX])
{
    const char *slash = strrchr(neighbour, '/');
    return slash &&
           snprintf(path, PATH_MAX, "%.*s/%s", (int) (slash - neighbour), neighbour, file) <
               PATH_MAX &&
           access(path, F_OK) == 0;
}

/* `timemory run` may have preloaded the library through a link in another folder. */
static bool is_beside(const void *address, const char *file, char path[PATH_MAX])
{
    Dl_info library;
    char target[PATH_MAX] = "";
    return address && dladdr(address, &library) &&
           (is_in_folder_of(library.dli_fname, file, path) ||
            (readlink(library.dli_fname, target, sizeof target - 1) > 0 && target[0] == '/' &&
             is_in_folder_of(target, file, path)));
}

/* The loader does not look in our own folder unless the program's search path has it. If this
 * copy is linked into the program, a preloaded one knows the folder. */
void *tim_tool_open(const char *file)
{
    char path[PATH_MAX];
    bool is_found = !strchr(file, '/') &&
                    (is_in_folder_of(own_file, file, path) || is_beside(own_file, file, path) ||
                     is_beside(dlsym(RTLD_NEXT, "timemory_init_library"), file, path));
    return dlopen(is_found ? path : file, MODE);
}
