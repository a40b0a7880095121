/* GCC moves the rest of `guarded` into a .part, and the unlikely branch of `wary` into a .cold. */
#include "symbols_work.h"

static volatile int is_wanted = 1;

static APART __attribute__((cold)) void complain(void)
{
    is_wanted = 2;
}

void guarded(int wanted)
{
    if (__builtin_expect(!wanted, 1))
        return;
    WORK(5);
    WORK(5);
    WORK(5);
    WORK(5);
}

static APART void wary(void)
{
    if (is_wanted) {
        complain();
        WORK(40);
    }
    STAY();
}

int main(void)
{
    guarded(is_wanted);
    guarded(is_wanted);
    wary();
    STAY();
    return 0;
}
