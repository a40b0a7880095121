/* Loads one of timemory's optional libraries. */
#ifndef TIM_OS_TOOL_H
#define TIM_OS_TOOL_H

/* For good, from libtimemory's folder or else the search path. NULL leaves a reason in dlerror. */
void *tim_tool_open(const char *file);

#endif
