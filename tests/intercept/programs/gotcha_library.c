#include "gotcha_library.h"

#include <errno.h>

int add(int a, int b)
{
    return a + b;
}

int add_twice(int a, int b)
{
    return add(add(a, b), b);
}

int factorial(int n)
{
    static int (*volatile through_table)(int);
    through_table = factorial;
    return n <= 1 ? 1 : n * through_table(n - 1);
}

void fail(void)
{
    errno = EDOM;
}

void call_back(void (*function)(void))
{
    function();
}

struct triple mix(char c, unsigned short u, float f, long double l, const char *text,
                  struct triple t, long a, long b, long d, long e)
{
    return (struct triple){ (double) (c + u + text[0]), (double) (f + l) + t.y,
                            (double) (a + 2 * b + 3 * d + 4 * e) };
}

int versioned_1(void)
{
    return 1;
}

int versioned_2(void)
{
    return 2;
}

__asm__(".symver versioned_1, versioned@V1\n.symver versioned_2, versioned@@V2");

int MPI_Comm_rank(int communicator)
{
    return communicator;
}

int mpi_comm_rank_(int communicator)
{
    return communicator;
}
