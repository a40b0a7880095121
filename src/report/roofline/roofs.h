/* What a machine can do at most, as `timemory ert` measures it. Rates are per second, and 0 where
 * they are not known. */
#ifndef TIM_REPORT_ROOFLINE_ROOFS_H
#define TIM_REPORT_ROOFLINE_ROOFS_H

#include "base/arena.h"
#include "base/emit.h"
#include "report/document.h"

enum tim_precision {
    TIM_FP16,
    TIM_FP32,
    TIM_FP64,
    TIM_PRECISIONS
};
enum tim_level {
    TIM_L1,
    TIM_L2,
    TIM_L3,
    TIM_DRAM,
    TIM_LEVELS
};

extern const char *const tim_precision_names[TIM_PRECISIONS]; /* as in files and options */
extern const char *const tim_level_names[TIM_LEVELS];
extern const char *const tim_level_titles[TIM_LEVELS];

struct tim_roof {
    char device[8];
    char name[128];
    uint32_t threads;
    double peaks[TIM_PRECISIONS];
    double bandwidths[TIM_LEVELS];
    double plain_stores; /* memory's bandwidth for a triad without non-temporal stores */
    bool is_disturbed;   /* other programs held up the measurement */
};

typedef TIM_ARRAY(struct tim_roof) tim_roofs;

/* Adds the peaks of an ert_results.json. False with `problem` set. */
bool tim_roofs_read(tim_roofs *roofs, const struct tim_document *document,
                    char problem[TIM_PROBLEM_SIZE]);
/* The member "timemory" of such a file. */
void tim_roofs_write(const tim_roofs *roofs, struct tim_emitter *out);
/* The members "threads", "disturbed", "flops" and "bandwidth" of one of its peaks. */
void tim_roof_write_rates(const struct tim_roof *roof, struct tim_emitter *out);

/* The roof of one machine for that many threads. Between two measured counts it is an upper bound.
 * Past the largest it is the largest's, whose count `threads` then gives. False without the device.
 */
bool tim_roofs_choose(const tim_roofs *roofs, const char *device, uint32_t threads,
                      struct tim_roof *chosen, bool *is_measured);
void tim_roof_scale(struct tim_roof *roof, double factor);

#endif
