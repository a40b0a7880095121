/* Hooks on the functions that leave calls in other ways than by returning once. */
#ifndef TIM_INTERCEPT_ESCAPE_H
#define TIM_INTERCEPT_ESCAPE_H

void tim_escape_add_hooks(void);

#endif
