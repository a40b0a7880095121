#ifndef BENCH_WRAPPED_LIBRARY_H
#define BENCH_WRAPPED_LIBRARY_H

void wrapped_leaf(void);
double wrapped_scale(double value, int factor);
void wrapped_parent(void);

#endif
