#ifndef TIM_OS_WINDOWS_SCHED_H
#define TIM_OS_WINDOWS_SCHED_H

#define sched_yield tim_windows_yield
void sched_yield(void);

#endif
