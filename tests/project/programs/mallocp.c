#include <stdint.h>
#include <stdlib.h>

uint64_t timemory_start_mallocp(void);
uint64_t timemory_stop_mallocp(uint64_t id);

int main(void)
{
    uint64_t id = timemory_start_mallocp();
    void *volatile block = malloc(100);
    free(block);
    return (int) timemory_stop_mallocp(id);
}
