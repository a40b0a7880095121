// Functions with the kinds of names that users type.
#include <string>
#include <unistd.h>

#include "named.hpp"

extern "C" {
int store_options[4] = { 1, 2, 3, 4 };

int store_open(int number)
{
    return number + store_options[0];
}

int store_read1(int number)
{
    return number;
}

int store_read2(int number)
{
    return number;
}

void store_wait(int milliseconds, void (*meanwhile)())
{
    usleep(1000 * milliseconds);
    meanwhile();
}
}

namespace mesh
{

int refine(int level)
{
    return level + 1;
}

int refine(int level, double weight)
{
    return level + static_cast<int>(weight);
}

grid::grid() : cells(3)
{
}

grid::~grid()
{
    cells = 0;
}

int grid::size() const
{
    return cells;
}

std::string grid::name() const
{
    return std::to_string(cells);
}

} // namespace mesh
