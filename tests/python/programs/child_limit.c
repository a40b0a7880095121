/* Runs its arguments with no time to spare. */
#include <errno.h>
#include <unistd.h>

#include "os/child.h"

int main(int argc, char **argv)
{
    char line[16];
    return argc < 2 || tim_child_run(argv + 1, environ, 0, line, sizeof line) != -ETIME;
}
