/* Has an engine of its own under the POSIX names, and never uses it. */
#include <stdlib.h>

int regcomp(void)
{
    abort();
}

int regexec(void)
{
    exit(3);
}

int main(void)
{
    return getenv("NEVER_SET") != NULL;
}
