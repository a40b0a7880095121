/* The parts of `timemory roofline`. Those that return false have said why. */
#ifndef TIM_CLI_ROOFLINE_H
#define TIM_CLI_ROOFLINE_H

#include "cli/roofline_kept.h"

struct tim_roofline_request {
    char **program; /* with its arguments, ended by NULL; or NULL */
    char **paths;
    size_t path_count;
    char *results[TIM_MODES]; /* of -ai and -op */

    const struct tim_roofline_type *type; /* these three are 0 unless they were given */
    unsigned levels;
    uint32_t threads;
    int32_t rank;
    bool is_declared;
    const char *roofs;
    double seconds; /* for measuring them instead; 0 for the default */
    struct tim_roof instruction_roof;
    int rerun; /* a mode, or -1 */
    bool keeps_going;

    const char *folder;
    char name[PATH_MAX]; /* without an extension */
    const char *format;  /* NULL unless one was asked for */
    struct tim_chart_style style;
    bool displays;
    bool echoes_dart;
    bool is_verbose;
};

/* roofline_options.c. Returns -1 to go on, or an exit status. */
int tim_roofline_read_options(struct tim_roofline_request *request, int argc, char **argv);

/* roofline_runs.c. Runs the program once or twice, and names the runs in `kept`, whose folder is
 * then that of the `op` run. Returns false if there is nothing to draw; `status` is the program's
 * first failure, or ours. */
bool tim_roofline_run_program(const struct tim_roofline_request *request,
                              struct tim_kept_roofline *kept, int *status);
/* Why the type's component cannot count here, or NULL. */
const char *tim_roofline_obstacle(const struct tim_roofline_type *type);

/* roofline_measure.c. For the numbers of threads that ran the regions. */
bool tim_roofline_measure(struct tim_roofline *roofline, const struct tim_profile *profile,
                          double seconds);

/* roofline_files.c. The first is for before any work is done. */
bool tim_roofline_can_draw(const struct tim_roofline_request *request);
bool tim_roofline_write_files(const struct tim_roofline_request *request,
                              const struct tim_roofline *roofline);

#endif
