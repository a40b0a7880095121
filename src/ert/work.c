#include "ert/work.h"

#define PAGE 4096
#define FIRST_REALS 1024
#define EXACT_FLOATS (1u << 24)

/* An access is a load or a store in the source. The read that a cache makes before it can store
 * to a line is none: STREAM counts that way, and so does whoever counts a loop's bytes. */
static const struct {
    unsigned arrays, accesses;
} shapes[TIM_ERT_PATTERNS] = {
    [TIM_ERT_LOAD] = { 1, 1 },
    [TIM_ERT_LOAD4] = { 4, 4 },
    [TIM_ERT_COPY] = { 2, 2 },
    [TIM_ERT_UPDATE] = { 1, 2 },
    [TIM_ERT_AXPY] = { 2, 3 },
    [TIM_ERT_TRIAD] = { 3, 3 },
    [TIM_ERT_STREAMING_TRIAD] = { 3, 3 },
};

static uint64_t first_word(size_t index)
{
    return (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static int first_real(size_t index)
{
    return (int) (index % FIRST_REALS);
}

static unsigned gain_per_pass(const struct tim_ert_job *job)
{
    return (job->ops + 1) / 2;
}

static size_t count_reals(const struct tim_ert_job *job)
{
    return job->bytes / (job->type == TIM_ERT_FP32 ? sizeof(float) : sizeof(double));
}

static void begin_computing(struct tim_ert_work *work)
{
    size_t count = count_reals(&work->job);
    work->working_set = work->job.bytes;
    work->bytes_per_pass = 2 * work->job.bytes;
    work->ops_per_pass = count * work->job.ops;
    work->most_passes = (EXACT_FLOATS - FIRST_REALS) / gain_per_pass(&work->job);
    float *floats = work->data;
    double *doubles = work->data;
    if (work->job.type == TIM_ERT_FP32) {
        for (size_t i = 0; i < count; i++)
            floats[i] = (float) first_real(i);
    } else {
        for (size_t i = 0; i < count; i++)
            doubles[i] = first_real(i);
    }
}

static void begin_moving(struct tim_ert_work *work)
{
    unsigned arrays = shapes[work->job.pattern].arrays;
    size_t bytes = work->job.bytes / arrays;
    /* A load waits for a recent store to the same offset in another page. With whole pages between
     * the arrays, that store comes after it. */
    work->array_bytes = bytes - bytes % (bytes < PAGE ? TIM_ERT_BLOCK : PAGE);
    work->working_set = work->array_bytes * arrays;
    work->bytes_per_pass = work->array_bytes * shapes[work->job.pattern].accesses;
    work->most_passes = UINT32_MAX;
    uint64_t *words = work->data;
    for (size_t i = 0, count = work->working_set / sizeof *words; i < count; i++)
        words[i] = first_word(i);
}

void tim_ert_work_begin(struct tim_ert_work *work, const struct tim_ert_kernel *kernel,
                        const struct tim_ert_job *job, void *data)
{
    *work = (struct tim_ert_work){ .kernel = kernel, .job = *job, .data = data };
    if (job->ops)
        begin_computing(work);
    else
        begin_moving(work);
}

void tim_ert_work_run(struct tim_ert_work *work, uint64_t passes)
{
    const struct tim_ert_job *job = &work->job;
    if (job->ops)
        work->kernel->compute[job->type](work->data, job->bytes, job->ops, passes);
    else
        work->sum +=
            work->kernel->move[job->pattern](work->data, work->array_bytes, work->passes, passes);
    work->passes += passes;
}

static bool computed_right(const struct tim_ert_work *work)
{
    size_t count = count_reals(&work->job);
    int gain = (int) (work->passes * gain_per_pass(&work->job));
    const float *floats = work->data;
    const double *doubles = work->data;
    bool is_right = true;
    if (work->job.type == TIM_ERT_FP32) {
        for (size_t i = 0; i < count; i++)
            is_right &= floats[i] == (float) (first_real(i) + gain);
    } else {
        for (size_t i = 0; i < count; i++)
            is_right &= doubles[i] == first_real(i) + gain;
    }
    return is_right;
}

static bool loaded_right(const struct tim_ert_work *work)
{
    uint64_t count = work->working_set / sizeof(uint64_t);
    return work->sum == count / 2 * (count + 1) * first_word(0) * work->passes;
}

/* The array that was stored last has gained a term in each pass, whichever array it began in. */
static bool stored_right(const struct tim_ert_work *work)
{
    enum tim_ert_pattern pattern = work->job.pattern;
    size_t length = work->array_bytes / sizeof(uint64_t);
    bool is_in_place = pattern == TIM_ERT_UPDATE || pattern == TIM_ERT_AXPY;
    bool adds_one = pattern == TIM_ERT_UPDATE || pattern == TIM_ERT_COPY;
    size_t source = is_in_place ? 0 : length, terms = source + length;
    uint64_t passes = work->passes, wrong = 0;
    const uint64_t *last = (const uint64_t *) work->data + (passes % 2 ? 0 : source);
    for (size_t i = 0; i < length; i++)
        wrong |=
            last[i] ^ (first_word(source + i) + passes * (adds_one ? 1 : first_word(terms + i)));
    return !wrong;
}

bool tim_ert_work_is_right(const struct tim_ert_work *work)
{
    if (work->job.ops)
        return computed_right(work);
    bool only_loads = work->job.pattern == TIM_ERT_LOAD || work->job.pattern == TIM_ERT_LOAD4;
    return only_loads ? loaded_right(work) : stored_right(work);
}
