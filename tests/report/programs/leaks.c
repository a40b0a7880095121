#include <stdlib.h>
#include <timemory/library.h>

static void *volatile blocks[3];

int main(void)
{
    timemory_push_region("outer");
    blocks[0] = malloc(1000);
    blocks[1] = malloc(300);
    free(blocks[1]);
    timemory_push_region("inner");
    blocks[2] = malloc(20000);
    timemory_pop_region("inner");
    timemory_pop_region("outer");
    return 0;
}
