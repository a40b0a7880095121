/* The functions that the tests of <timemory/gotcha.h> wrap. */
#ifndef GOTCHA_LIBRARY_H
#define GOTCHA_LIBRARY_H

struct triple {
    double x, y, z;
};

#ifdef __cplusplus
extern "C" {
#endif

int add(int a, int b);
int add_twice(int a, int b); /* calls add */
int factorial(int n);
void fail(void); /* sets errno to EDOM */
void call_back(void (*function)(void));
struct triple mix(char c, unsigned short u, float f, long double l, const char *text,
                  struct triple t, long a, long b, long d, long e);
int versioned(void); /* 1 in V1, and 2 in V2 */
int MPI_Comm_rank(int communicator);
int mpi_comm_rank_(int communicator);

#ifdef __cplusplus
}
#endif

#endif
