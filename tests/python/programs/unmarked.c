/* Knows nothing of timemory, so `timemory run` writes its files. */
#include <unistd.h>

int main(void)
{
    return getppid() < 0;
}
