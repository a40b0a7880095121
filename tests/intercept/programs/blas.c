/* A program that knows nothing of timemory. */
#include <cblas.h>
#include <stdio.h>

enum {
    SIZE = 40
};

int main(void)
{
    static double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++) {
        a[i] = i % 7;
        b[i] = 1.0 / (1 + i);
    }
    for (int step = 0; step < 50; step++) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, SIZE, SIZE, SIZE, 0.5, a, SIZE, b,
                    SIZE, 0.25, c, SIZE);
        printf("%a\n", cblas_dnrm2(SIZE * SIZE, c, 1));
    }
    return 0;
}
