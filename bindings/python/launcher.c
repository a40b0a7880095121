/* Stands for `timemory` on a Python environment's PATH, and starts the one inside the package.
 *
 * A launcher in Python would pass on ignored signals, a changed locale and its own peak memory to
 * every program that the command measures. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_NOT_FOUND 127

/* Where installers put packages, from the folder above their scripts. */
static const char *const sites[] = {
    "lib/" PYTHON_FOLDER "/site-packages",   /* virtual environments, conda and --user */
    "lib64/" PYTHON_FOLDER "/site-packages", /* Fedora and SUSE */
    "lib/" PYTHON_FOLDER "/dist-packages",   /* Debian's /usr/local */
    "lib/python3/dist-packages",             /* Debian's /usr */
    ".",                                     /* --target */
};

int main(int argc, char **argv)
{
    (void) argc;
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder)) {
        perror("timemory: cannot find itself through /proc/self/exe");
        return EXIT_NOT_FOUND;
    }
    *strrchr(folder, '/') = '\0';

    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        char command[2 * PATH_MAX];
        snprintf(command, sizeof command, "%s/../%s/timemory/bin/timemory", folder, sites[i]);
        execv(command, argv); /* argv[0] chooses the tool */
        if (errno != ENOENT && errno != ENOTDIR) {
            fprintf(stderr, "timemory: cannot run '%s': %s\n", command, strerror(errno));
            return EXIT_NOT_FOUND;
        }
    }
    fprintf(stderr,
            "timemory: the Python package is not installed beside '%s'; its command is in the "
            "folder that `python -m timemory --bin-dir` prints\n",
            folder);
    return EXIT_NOT_FOUND;
}
