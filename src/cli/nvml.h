/* The parts of `timemory nvml`. Those that return false have said why. */
#ifndef TIM_CLI_NVML_H
#define TIM_CLI_NVML_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define TIM_NVML_PROGRAM "timemory-nvml"
#define TIM_NVML_TEXT_SIZE 96
/* What could not be read. It is left out of the reports. */
#define TIM_NVML_UNKNOWN (-1)

struct tim_nvml_options {
    char **command; /* ended by NULL; may be empty */
    const char *output;
    const char *time_format;
    double sample_interval;
    uint64_t buffer_count;
    uint64_t dump_interval; /* for these two, 0 is never */
    uint64_t max_samples;
    int verbose;
    bool quiet;
    bool debug;
};

enum tim_nvml_reading {
    TIM_NVML_GPU_BUSY, /* percent */
    TIM_NVML_MEMORY_BUSY,
    TIM_NVML_MEMORY_USED, /* bytes */
    TIM_NVML_MEMORY_FREE,
    TIM_NVML_MEMORY_TOTAL,
    TIM_NVML_TEMPERATURE, /* degrees Celsius */
    TIM_NVML_POWER,       /* milliwatts */
    TIM_NVML_ENERGY,      /* millijoules; last, since it has no mean */
    TIM_NVML_READINGS
};

struct tim_nvml_process {
    unsigned pid;
    int64_t memory;
};

struct tim_nvml_sample {
    int64_t epoch_ns;
    int64_t elapsed_ns;
    int64_t of[TIM_NVML_READINGS];
    int process_count; /* may be unknown */
    struct tim_nvml_process *processes;
};

/* Over the polls that gave this reading. */
struct tim_nvml_total {
    uint64_t count;
    double sum;
    int64_t highest;
};

struct tim_nvml_device {
    void *handle;
    unsigned index;
    char name[TIM_NVML_TEXT_SIZE]; /* these two may be empty */
    char uuid[TIM_NVML_TEXT_SIZE];

    int64_t first_energy, last_energy; /* of the driver's counter */
    int64_t energy;                    /* from the first poll to the latest; may be unknown */
    bool was_polled;
    struct tim_nvml_total totals[TIM_NVML_ENERGY];
    TIM_ARRAY(struct tim_nvml_sample) ring;
    uint64_t kept; /* those that the ring has dropped since included */
};

struct tim_nvml_watch {
    struct tim_nvml_options options;
    char driver[TIM_NVML_TEXT_SIZE];
    TIM_ARRAY(struct tim_nvml_device) devices;
    uint64_t polls;
    int64_t elapsed_ns; /* from the first to the latest */
};

/* nvml_options.c: the variables and the command line. Returns -1 to go on, or a status. */
int tim_nvml_read_options(struct tim_nvml_options *options, int argc, char **argv);

/* nvml_library.c. Opening finds at least one device, or returns why it cannot. Reading leaves the
 * times alone, and gives the energy as the driver counts it; free its `processes`. */
const char *tim_nvml_open(struct tim_nvml_watch *watch);
void tim_nvml_read(const struct tim_nvml_watch *watch, const struct tim_nvml_device *device,
                   struct tim_nvml_sample *sample);
void tim_nvml_close(void);

/* nvml_history.c. Adding takes over `processes`, and makes the energy count from the first poll.
 */
void tim_nvml_add(struct tim_nvml_device *device, struct tim_nvml_sample *sample, size_t ring_size);
/* The oldest is 0. */
const struct tim_nvml_sample *tim_nvml_sample_at(const struct tim_nvml_device *device,
                                                 size_t place);
void tim_nvml_forget(struct tim_nvml_device *device);

/* nvml_report.c. The first three print on stderr. */
void tim_nvml_print_devices(const struct tim_nvml_watch *watch);
void tim_nvml_print_sample(const struct tim_nvml_device *device,
                           const struct tim_nvml_sample *sample);
void tim_nvml_print_summary(const struct tim_nvml_watch *watch);
bool tim_nvml_write_json(const char *path, const struct tim_nvml_watch *watch, bool is_complete);

#endif
