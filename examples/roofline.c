/* Kernels on either side of the roofline.
 *
 *     timemory roofline -- ./roofline [THREADS [SCALE]]
 *
 * SCALE, from 0.01 to 1, shrinks the problems. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <timemory/timemory.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define MOST_THREADS 256
#define LONG_LENGTH 24000000 /* of three arrays, over all threads: far more than a cache holds */
#define SHORT_LENGTH 16000   /* these fit in the second level */
#define HUGE_PAGE (2 << 20)
#define STAGGER 8328L /* streams at the same offset in their huge pages slow each other */
#define ORDER 768
#define BLOCK 96
#define TILE_ROWS 4
#define TILE_COLUMNS 32

struct member {
    pthread_t thread;
    double *a, *b, *c;
    double checksum;
};

static double scale = 1;
static size_t long_length;
static pthread_barrier_t together;

static void triad(double *restrict a, const double *b, const double *c, size_t length)
{
    for (size_t i = 0; i < length; i++)
        a[i] = b[i] + 3 * c[i];
}

/* A plain store first loads its cache line, which costs a third more traffic than STREAM counts. */
static void streaming_triad(double *restrict a, const double *b, const double *c, size_t length)
{
#ifdef __SSE2__
    for (size_t i = 0; i < length; i += 2)
        _mm_stream_pd(&a[i], _mm_load_pd(&b[i]) + 3 * _mm_load_pd(&c[i]));
    _mm_sfence();
#else
    triad(a, b, c, length);
#endif
}

static void repeat(const char *label, __typeof__(triad) *kernel, struct member *self, size_t length,
                   int passes)
{
    timemory_push_region(label);
    for (int pass = 0; pass < passes; pass++) {
        kernel(self->a, self->b + STAGGER, self->c + 2 * STAGGER, length);
        __asm__ volatile("" ::: "memory"); /* or the compiler keeps only the last pass */
    }
    /* Two operations for two loads and a store of 8 bytes. */
    timemory_declare_work(2.0 * (double) length * passes, 24.0 * (double) length * passes);
    timemory_pop_region(label);
    self->checksum += self->a[length - 1];
}

/* The sums stay in registers. */
static void multiply_tile(double *restrict a, const double *restrict b, const double *restrict c)
{
    double sums[TILE_ROWS][TILE_COLUMNS] = { 0 };
    for (size_t k = 0; k < BLOCK; k++)
        for (size_t i = 0; i < TILE_ROWS; i++)
            for (size_t j = 0; j < TILE_COLUMNS; j++)
                sums[i][j] += b[i * ORDER + k] * c[k * ORDER + j];
    for (size_t i = 0; i < TILE_ROWS; i++)
        for (size_t j = 0; j < TILE_COLUMNS; j++)
            a[i * ORDER + j] += sums[i][j];
}

static void multiply_block(double *a, const double *b, const double *c)
{
    for (size_t j = 0; j < BLOCK; j += TILE_COLUMNS)
        for (size_t i = 0; i < BLOCK; i += TILE_ROWS)
            multiply_tile(&a[i * ORDER + j], &b[i * ORDER], &c[j]);
}

static void multiply(struct member *self, int passes)
{
    TIMEMORY_REGION("blocked product");
    for (int pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < ORDER; i += BLOCK)
            for (size_t j = 0; j < ORDER; j += BLOCK)
                for (size_t k = 0; k < ORDER; k += BLOCK)
                    multiply_block(&self->a[i * ORDER + j], &self->b[i * ORDER + k],
                                   &self->c[k * ORDER + j]);
    /* Each block of the result is loaded and stored once, and needs a row and a column of blocks.
     */
    double elements = (double) ORDER * ORDER * passes;
    timemory_declare_work(2 * elements * ORDER, 8 * elements * (2 + 2.0 * ORDER / BLOCK));
    self->checksum += self->a[0];
}

static double *make_array(double value)
{
    size_t length = long_length + (size_t) ORDER * ORDER;
    size_t size = (length * sizeof(double) / HUGE_PAGE + 1) * HUGE_PAGE;
    double *array = aligned_alloc(HUGE_PAGE, size);
    if (!array) {
        perror("roofline");
        exit(1);
    }
    madvise(array, size, MADV_HUGEPAGE); /* the roofs are measured on these too */
    for (size_t i = 0; i < length; i++)
        array[i] = value;
    return array;
}

/* Each thread first touches its own arrays, so that they lie in its nearest memory. */
static void *work(void *member)
{
    struct member *self = member;
    self->a = make_array(0.5);
    self->b = make_array(1);
    self->c = make_array(2);
    pthread_barrier_wait(&together);
    repeat("STREAM triad", triad, self, long_length, 20);
    pthread_barrier_wait(&together);
    repeat("non-temporal triad", streaming_triad, self, long_length, 20);
    pthread_barrier_wait(&together);
    repeat("triad in cache", triad, self, SHORT_LENGTH, (int) (40000 * scale));
    pthread_barrier_wait(&together);
    multiply(self, 1 + (int) (20 * scale));
    free(self->a);
    free(self->b);
    free(self->c);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct member team[MOST_THREADS];
    long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    scale = argc > 2 ? strtod(argv[2], NULL) : 1;
    if (argc > 3 || threads < 1 || threads > MOST_THREADS || !(scale >= 0.01 && scale <= 1)) {
        fprintf(stderr, "usage: %s [THREADS [SCALE]]\n", argv[0]);
        return 2;
    }
    long_length = (size_t) (LONG_LENGTH * scale / (double) threads / 2) * 2;
    timemory_init_library(argc, argv);
    pthread_barrier_init(&together, NULL, (unsigned) threads);
    for (long i = 1; i < threads; i++)
        if (pthread_create(&team[i].thread, NULL, work, &team[i]) != 0)
            return 1;
    work(&team[0]);
    for (long i = 1; i < threads; i++)
        pthread_join(team[i].thread, NULL);
    return team[0].checksum > 0 ? 0 : 1;
}
