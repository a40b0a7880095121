/* What the search for peaks and the sweep need of a device. They know nothing else about it. */
#ifndef TIM_ERT_DEVICE_H
#define TIM_ERT_DEVICE_H

#include "ert/ert.h"

/* A pattern has up to four arrays, each a whole number of these blocks. */
#define TIM_ERT_BLOCK 512
#define TIM_ERT_SIZES_PER_LEVEL 2
#define TIM_ERT_MOST_VARIANTS 32

extern const unsigned tim_ert_type_bytes[TIM_ERT_TYPES];

/* Sizes are of one worker's share. */
struct tim_ert_job {
    unsigned ops; /* for each element, 1 or even; 0 runs `pattern` instead */
    enum tim_ert_type type;
    enum tim_ert_pattern pattern;
    enum tim_ert_level level; /* that `pattern` is to measure */
    unsigned variant;
    uint64_t bytes;
    uint64_t passes;     /* in a batch */
    int64_t duration_ns; /* each worker repeats its batch for this long; 0 for exactly once */
    unsigned trials;
};

/* Sums over the workers, from the first one's start to the last one's end. */
struct tim_ert_trial {
    uint64_t working_set, passes, bytes, ops;
    int64_t ns;
    bool was_disturbed; /* a worker had to wait for its processor */
    struct tim_ert_shape shape;
};

struct tim_ert_device {
    unsigned workers;
    int types;            /* it has the first so many */
    uint64_t granule;     /* divides the size of every job */
    uint64_t capacity;    /* the largest job */
    uint64_t sweep_start; /* unless the request has one */
    uint64_t sweep_bytes; /* where the sweep ends */
    uint64_t level_bytes[TIM_ERT_LEVELS][TIM_ERT_SIZES_PER_LEVEL]; /* 0 for none */
    bool has_pattern[TIM_ERT_LEVELS][TIM_ERT_PATTERNS];
    unsigned variants; /* ways to run a job, of which any may be the fastest */
    bool has_shapes;   /* the variants are those, and the sweep and the largest jobs try each too */
    int64_t batch_ns;  /* if not 0, it cannot repeat a batch, and needs them this long */
    unsigned compute_ops;
    uint64_t compute_bytes; /* with these, arithmetic runs at its peak */
    /* Gives the fastest trial. False after a message, as when the results are wrong. */
    bool (*run)(struct tim_ert_device *device, const struct tim_ert_job *job,
                struct tim_ert_trial *best);
    void (*close)(struct tim_ert_device *device);
};

/* They name the device in `result`. NULL after a message. */
struct tim_ert_device *tim_ert_open_cpu(const struct tim_ert_request *request,
                                        struct tim_ert_result *result);
struct tim_ert_device *tim_ert_open_gpu(const struct tim_ert_request *request,
                                        struct tim_ert_result *result);

/* Sets job->passes so that a batch takes about `ns`, or is one pass. `last` is a trial of about
 * that length. */
bool tim_ert_calibrate(struct tim_ert_device *device, struct tim_ert_job *job, int64_t ns,
                       struct tim_ert_trial *last);

bool tim_ert_find_peaks(struct tim_ert_device *device, const struct tim_ert_request *request,
                        struct tim_ert_peaks *peaks);
bool tim_ert_sweep(struct tim_ert_device *device, const struct tim_ert_request *request,
                   struct tim_ert_result *result);

#endif
