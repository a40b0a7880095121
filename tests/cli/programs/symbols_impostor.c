/* Regions with the very texts that the addresses in `work` have in the profile. */
#include <stdio.h>
#include <timemory/library.h>

#include "symbols_work.h"

extern const char file_start[] __asm__("__executable_start");

static APART void work(int milliseconds)
{
    WORK(milliseconds);
}

int main(void)
{
    for (unsigned long i = 0; i < 256; i++) {
        char name[64];
        snprintf(name, sizeof name, "symbols_impostor+0x%lx",
                 (unsigned long) work - (unsigned long) file_start + i);
        timemory_push_region(name);
        work(i == 255 ? 60 : 0);
        timemory_pop_region(name);
    }
    return 0;
}
