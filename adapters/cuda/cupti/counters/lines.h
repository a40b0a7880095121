/* The source lines of sampled instructions. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_LINES_H
#define TIM_CUDA_CUPTI_COUNTERS_LINES_H

#include <cupti_pcsampling.h>

/* From now on, keeps a copy of each module that CUDA loads. NULL, or why not. */
const char *tim_lines_watch_modules(void);
/* As in "solver.cu:12"; it lasts. One call at a time. */
const char *tim_line_of(const CUpti_PCSamplingPCData *sample);

#endif
