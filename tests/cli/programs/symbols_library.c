/* HIDDEN is the name of the function that does the work. */
#include "symbols_work.h"

#ifndef HIDDEN
#define HIDDEN hidden
#endif

static APART void HIDDEN(void)
{
    WORK(30);
    WORK(30);
}

void exported(void)
{
    HIDDEN();
    STAY();
}
