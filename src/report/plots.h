/* TIMEMORY_PLOT_OUTPUT: has the Python package draw the flat JSON files. */
#ifndef TIM_REPORT_PLOTS_H
#define TIM_REPORT_PLOTS_H

#include "base/arena.h"
#include "report/metadata.h"

/* A failure gets one warning. */
void tim_plots_draw(const struct tim_written_file *files, struct tim_arena *arena);

/* The interpreter for as long as nothing sets PYTHON_EXE. `path` must stay valid for ever. */
void tim_plots_use_python(const char *path);

#endif
