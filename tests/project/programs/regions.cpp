/* Uses only what the jump library has too. */
#include <timemory/library.h>

int main()
{
    timemory_push_region("outer");
    timemory_push_region("inner");
    timemory_pop_region("inner");
    timemory_pop_region("outer");
}
