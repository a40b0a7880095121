/* A library that tidies up in its destructor, and with -DMAIN a program that knows nothing more. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int keep_for_the_end(void);

#ifdef MAIN
int main(void)
{
    return keep_for_the_end();
}
#else
#define SIZE 50000

static char *buffer;

int keep_for_the_end(void)
{
    buffer = calloc(1, SIZE);
    return !buffer;
}

__attribute__((destructor)) static void flush(void)
{
    int fd = open("last", O_WRONLY | O_CREAT, 0600);
    if (write(fd, buffer, SIZE) != SIZE)
        abort();
    free(buffer);
}
#endif
