/* What the command line and the settings ask of `timemory ert`. */
#ifndef TIM_CLI_ERT_OPTIONS_H
#define TIM_CLI_ERT_OPTIONS_H

#include "ert/ert.h"

#define TIM_ERT_PROGRAM "timemory-ert"

/* What the command line says of a device. */
struct tim_ert_choice {
    struct tim_ert_request request;
    bool is_named, is_on; /* by --cpu or --gpu */
    bool has_option, has_types;
};

struct tim_ert_command {
    struct tim_ert_choice cpu, gpu;
    struct tim_ert_counts threads, cpu_threads, gpu_threads, streams, block_sizes;
    double iterations, gpus;
    const char *output;
};

/* Returns -1 to go on, or an exit status. */
int tim_ert_read_options(struct tim_ert_command *command, int argc, char **argv);

#endif
