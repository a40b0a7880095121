#include "os/tool.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MODE (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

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
    static const char anchor;

    char path[PATH_MAX];
    bool is_found =
        !strchr(file, '/') && (is_beside(&anchor, file, path) ||
                               is_beside(dlsym(RTLD_NEXT, "timemory_init_library"), file, path));
    return dlopen(is_found ? path : file, MODE);
}
