/* The hooks that -finstrument-functions compiles in. See timemory/unstable.h. */
#ifndef TIM_INSTRUMENT_COMPILED_H
#define TIM_INSTRUMENT_COMPILED_H

#include <stdbool.h>

void tim_compiled_enter(void *address, void *call_site);
void tim_compiled_exit(void *address, void *call_site);
bool tim_compiled_take_hooks(void);
/* Clang calls no exit hook for a function that throws, so its lap ends where the catch begins. */
void tim_compiled_add_catch_hook(void);

#endif
