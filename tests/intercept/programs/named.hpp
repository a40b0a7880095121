#ifndef TESTS_NAMED_HPP
#define TESTS_NAMED_HPP

#include <string>

extern "C" {
extern int store_options[4];
int store_open(int number);
int store_read1(int number);
int store_read2(int number);
void store_wait(int milliseconds, void (*meanwhile)());
}

namespace mesh
{

int refine(int level);
int refine(int level, double weight);

struct grid {
    grid();
    ~grid();
    int size() const;
    std::string name() const;
    int cells;
};

} // namespace mesh

#endif
