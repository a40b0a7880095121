/* The empirical roofline: what this machine can compute and move each second. docs/ert.md has the
 * method. Only the command links this. */
#ifndef TIM_ERT_ERT_H
#define TIM_ERT_ERT_H

#include "base/emit.h"

enum tim_ert_type {
    TIM_ERT_FP32,
    TIM_ERT_FP64,
    TIM_ERT_FP16, /* only on a GPU */
    TIM_ERT_TYPES,
    TIM_ERT_CPU_TYPES = TIM_ERT_FP16
};

enum tim_ert_level {
    TIM_ERT_L1,
    TIM_ERT_L2,
    TIM_ERT_L3,
    TIM_ERT_DRAM,
    TIM_ERT_LEVELS
};

enum tim_ert_pattern {
    TIM_ERT_LOAD,            /* s += a[i] */
    TIM_ERT_LOAD4,           /* s += a[i] + b[i] + c[i] + d[i] */
    TIM_ERT_COPY,            /* a[i] = b[i] + 1 */
    TIM_ERT_UPDATE,          /* a[i] += 1 */
    TIM_ERT_AXPY,            /* a[i] += b[i] */
    TIM_ERT_TRIAD,           /* a[i] = b[i] + c[i] */
    TIM_ERT_STREAMING_TRIAD, /* the same, with stores that bypass the caches */
    TIM_ERT_PATTERNS
};

/* As in the JSON. */
extern const char *const tim_ert_type_names[TIM_ERT_TYPES];
extern const char *const tim_ert_level_names[TIM_ERT_LEVELS];
extern const char *const tim_ert_pattern_names[TIM_ERT_PATTERNS];

/* The sweep does 1, 2, 4 and so on up to this many operations on each element. */
#define TIM_ERT_MOST_OPS 128
#define TIM_ERT_DEFAULT_SECONDS 5

#define TIM_ERT_MOST_COUNTS 64

struct tim_ert_counts {
    unsigned items[TIM_ERT_MOST_COUNTS];
    size_t count;
};

/* Every combination of the lists is measured, and the peaks are the highest of all. */
struct tim_ert_gpu_request {
    unsigned index;
    unsigned grid_size;                     /* as many blocks as run at once */
    struct tim_ert_counts threads, streams; /* one of each; every thread has that many streams */
    struct tim_ert_counts block_sizes;      /* 32, 128, 256, 512 and 1024 */
};

/* Of a launch on a GPU; zeros on processors. */
struct tim_ert_shape {
    unsigned streams, grid_size, block_size;
};

/* Zero is the default of each field. Sizes are in bytes, of all threads together. */
struct tim_ert_request {
    bool is_gpu; /* then `threads` and `kernel` are ignored, else `gpu` is */
    struct tim_ert_gpu_request gpu;
    unsigned threads; /* one for each core; more than can run at once are reduced, with a notice */
    const char *kernel; /* the widest that the processor runs, and its rival */
    double seconds; /* for the peaks; the sweep takes up to half as long again, or twice on a GPU */
    bool skips_type[TIM_ERT_TYPES];
    uint64_t most_bytes; /* a level that needs more is left out */
    uint64_t alignment;
    bool sweeps;
    uint64_t least_bytes; /* where the sweep starts */
    unsigned skipped_ops; /* the sum of the counts that the sweep leaves out */
    void (*progress)(const char *step, size_t done, size_t total);
};

struct tim_ert_bandwidth {
    double bytes_per_second; /* the roof; 0 if the level was not measured */
    uint64_t working_set;
    bool was_disturbed;           /* even in that trial, so the roof may be too low */
    enum tim_ert_pattern pattern; /* the fastest; for memory, of those that do not store in place */
    double by_pattern[TIM_ERT_PATTERNS]; /* 0 where not measured */
};

struct tim_ert_peaks {
    const char *device; /* "cpu" or "gpu" */
    bool is_gpu;
    unsigned index; /* among the GPUs */
    char name[128];
    unsigned threads; /* 1 for a GPU */
    const char *kernel;
    double flops[TIM_ERT_TYPES]; /* 0 if skipped */
    bool flops_were_disturbed[TIM_ERT_TYPES];
    struct tim_ert_bandwidth bandwidth[TIM_ERT_LEVELS];
};

/* A point of the sweep: each pass loads every element, does `ops` operations and stores it. */
struct tim_ert_sample {
    enum tim_ert_type type;
    unsigned ops;
    uint64_t working_set, passes, total_bytes, total_ops;
    int64_t ns;
    struct tim_ert_shape shape;
};

struct tim_ert_result {
    struct tim_ert_peaks peaks;
    struct tim_ert_sample *samples;
    size_t sample_count;
    uint64_t alignment;
};

/* The defaults, with what the ERT_ settings say. Call tim_settings_read_environment first. False
 * after a message. */
bool tim_ert_request_from_settings(struct tim_ert_request *request);
bool tim_ert_gpu_request_from_settings(struct tim_ert_request *request);

/* Those of the first vendor that has any. */
unsigned tim_ert_count_gpus(bool says_why_none);

/* How many threads a request for `threads` gets. */
unsigned tim_ert_cpu_threads(unsigned threads);

/* `result` starts as zeros. A further call with the same request adds samples and keeps the higher
 * peaks. False after a message. Free the result in either case. */
bool tim_ert_measure(const struct tim_ert_request *request, struct tim_ert_result *result);
void tim_ert_result_free(struct tim_ert_result *result);

/* Whether other work held up even the best trial of some roof. */
bool tim_ert_was_disturbed(const struct tim_ert_peaks *peaks);

/* A whole document. */
void tim_ert_write_json(struct tim_emitter *out, const struct tim_ert_result *results,
                        size_t count);
void tim_ert_write_summary(struct tim_emitter *out, const struct tim_ert_peaks *peaks);

#endif
