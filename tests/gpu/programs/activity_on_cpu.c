#include "scenario.h"

int main(void)
{
    laps("work", 3);
    return 0;
}
