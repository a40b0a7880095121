#ifndef TIM_COMPONENTS_OPENMP_H
#define TIM_COMPONENTS_OPENMP_H

#include "os/compiler.h"

/* OpenMP is measured while the changes add up to more than 0. The recorder defines this. */
TIM_HIDDEN TIM_WEAK void tim_openmp_hold(int change);

#endif
