/* The empirical roofline: what this machine can compute and move each second. docs/ert.md has the
 * method. Only the command links this. */
#ifndef TIM_ERT_ERT_H
#define TIM_ERT_ERT_H

#include "base/emit.h"

enum tim_ert_type {
    TIM_ERT_FP32,
    TIM_ERT_FP64,
    TIM_ERT_TYPES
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

/* Zero is the default of each field. Sizes are in bytes, of all threads together. */
struct tim_ert_request {
    unsigned threads; /* one for each core; more than can run at once are reduced, with a notice */
    const char *kernel; /* the widest that the processor runs, and its rival */
    double seconds;     /* for the peaks; the sweep takes up to half as long again */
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
    const char *device;
    char name[128];
    unsigned threads;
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
