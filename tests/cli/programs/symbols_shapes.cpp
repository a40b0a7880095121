#include "symbols_work.h"

namespace shapes
{
template <typename Number> struct Grid {
    __attribute__((always_inline)) void relax(Number)
    {
        WORK(40);
    }
    APART void solve(int steps);
};

template <typename Number> void Grid<Number>::solve(int steps)
{
    relax(steps);
}

INLINED void local_helper()
{
    WORK(40);
}
} // namespace shapes

static APART void step(int)
{
    shapes::local_helper();
}

static APART void step(double)
{
    WORK(40);
}

int main(int argc, char **)
{
    shapes::Grid<double>().solve(argc);
    step(argc);
    step(1.0 * argc);
    STAY();
}
