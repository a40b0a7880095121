/* Hooks on the dynamic loader's own functions, which keep the others complete and unseen. */
#ifndef TIM_INTERCEPT_LOADER_H
#define TIM_INTERCEPT_LOADER_H

void tim_loader_add_hooks(void);

#endif
