#ifndef TIM_INSTRUMENT_ADAPTER_H
#define TIM_INSTRUMENT_ADAPTER_H

/* Loads libtimemory-functions, once, whatever TIMEMORY_FUNCTIONS says. */
void tim_adapter_start(void);
/* If libtimemory-functions was loaded, it removes its patches and makes no more. */
void tim_adapter_stop(void);

#endif
